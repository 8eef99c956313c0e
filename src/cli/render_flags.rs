//! The table of `render` flags. [`Settings::set`] parses and applies their values.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::Settings;

/// Whether a flag takes a value.
#[derive(Clone, Copy)]
enum FlagArity {
    /// Takes a value, with this placeholder in the help.
    Value(&'static str),
    /// A boolean flag.
    Switch,
    /// A boolean flag that the flag with this name negates.
    Negatable(&'static str),
}
use FlagArity::{Negatable, Switch, Value};

/// The long name, arity and help text. A flag with no help text is hidden.
type Flag = (&'static str, FlagArity, &'static str);

#[rustfmt::skip]
const FLAG_GROUPS: [(&str, &[Flag]); 5] = [
    ("Checks", &[
        ("validate", Switch, "Also run the layout and render oracles"),
        ("strict", Negatable("no-strict"), "Treat warnings as errors"),
        ("permissive", Negatable("no-permissive"), "Report routing invariant violations as warnings; overrides --strict"),
        ("debug", Negatable("no-debug"), "Overlay ports, hidden stations, waypoints and grid lines"),
    ]),
    ("Content", &[
        ("from-nextflow", Switch, ""),
        ("from", Value("MANAGER"), "Parse the input as the graph of a workflow manager: nextflow or snakemake"),
        ("title", Value("TEXT"), "Title of the map"),
        ("caption", Value("TEXT"), "Caption below the map"),
        ("theme", Value("STACK"), "Theme: default, seqera or transparent, then any YAML theme files, separated by commas"),
        ("mode", Value("MODE"), "Colour scheme: light or dark [default: the viewer's preference]"),
        ("logo", Value("PATH"), "Logo image, or 'LIGHT | DARK'"),
        ("logo-scale", Value("FACTOR"), "Scale factor of the logo"),
        ("legend", Value("POSITION"), "Legend position: tl, tr, bl, br, bottom, right or none; 'KEY | canvas'; 'KEY | DX,DY'; 'X,Y'"),
        ("legend-min-height", Value("PX"), "Minimum height of the legend's content"),
        ("legend-logo-gap", Value("PX"), "Gap between the logo and the legend's rows"),
        ("legend-layout", Value("LAYOUT"), "Arrangement of the legend: vertical or horizontal [default: the smallest image]"),
        ("legend-width", Value("PX"), "Width of the legend's box"),
        ("legend-height", Value("PX"), "Height of the legend's box"),
        ("legend-align", Value("MODE"), "Distribution of the legend's free width: left, right, center, between or evenly"),
        ("legend-logo", Value("SIDE"), "Side of the legend's entries that the logo is on: left, top, right or bottom"),
        ("logo-position", Value("POSITION"), "Position of the logo: legend or title"),
        ("inactive-lines", Value("IDS"), "Comma-separated ids of the lines to grey out; all others are active"),
        ("animate", Negatable("no-animate"), "Animate markers along the lines"),
        ("directional", Negatable("no-directional"), "Draw direction chevrons on the lines"),
        ("auto-process", Negatable("no-auto-process"), "Match Nextflow processes by station id"),
        ("process-scope", Value("PREFIX"), "Interpret `process` values as names qualified by PREFIX"),
    ]),
    ("Layout", &[
        ("x-spacing", Value("PX"), "Minimum distance between columns of stations"),
        ("y-spacing", Value("PX"), "Minimum distance between tracks"),
        ("section-x-gap", Value("PX"), "Minimum gap between columns of sections"),
        ("section-y-gap", Value("PX"), "Minimum gap between rows of sections"),
        ("section-x-padding", Value("PX"), "Minimum horizontal distance from a station to its section's box"),
        ("section-y-padding", Value("PX"), "Minimum vertical distance from a station to its section's box"),
        ("label-offset", Value("PX"), "Distance from a station to its label [default: 11]"),
        ("diagonal-run", Value("PX"), "Minimum length of a track change along the flow"),
        ("curve-radius-ratio", Value("RATIO"), "Corner radius, in stroke widths"),
        ("no-edits", Switch, "Ignore the map's `edits` directive"),
        ("track-gap", Value("PX"), "Gap between the strokes of a bundle, 0 to 3"),
        ("fold-threshold", Value("N"), "Maximum number of station columns in a row of sections before it wraps"),
        ("line-spread", Value("MODE"), "Arrangement of parallel lines: bundle, centered or rails"),
        ("line-order", Value("ORDER"), "Order of the lines: definition or span"),
        ("diamond-style", Value("STYLE"), "Shape of a fork and join: straight or symmetric"),
        ("row-align", Value("MODE"), "Alignment of the sections in a row: content or top"),
        ("center-ports", Negatable("no-center-ports"), "Centre ports on the sides of their sections"),
        ("compact-offsets", Negatable("no-compact-offsets"), "Allocate lanes only to the lines present at each station"),
        ("label-angle", Value("DEGREES"), "Rotation of the labels in horizontal sections"),
        ("font-scale", Value("FACTOR"), "Scale factor of all text"),
        ("stroke-scale", Value("FACTOR"), "Scale factor of strokes and markers"),
    ]),
    ("Output", &[
        ("format", Value("FORMAT"), "Output format: svg, png, html or json [default: from the extension, else svg]"),
        ("width", Value("PX"), "Image width; the content is padded or scaled down to fit"),
        ("height", Value("PX"), "Image height; the content is padded or scaled down to fit"),
        ("scale", Value("FACTOR"), "PNG pixels per SVG unit [default: 2]"),
        ("raster-width", Value("PX"), "PNG width; overrides --scale"),
        ("fallback-font", Value("PATH"), "Font file for the characters of a PNG that no bundled font has [default: installed fonts]"),
        ("fps", Value("N"), ""),
        ("duration", Value("SECONDS"), ""),
    ]),
    ("Embedding", &[
        ("responsive", Negatable("no-responsive"), "Omit width and height, so that the SVG fills its container"),
        ("bare", Negatable("no-bare"), "Omit the title and the margin"),
        ("embed-font", Negatable("no-embed-font"), "Embed a font subset with the glyphs in use"),
        ("text-to-paths", Negatable("no-text-to-paths"), "Convert text to paths"),
        ("manifest", Negatable("no-manifest"), "Embed the JSON manifest [default: on]"),
        ("svg-class-prefix", Value("PREFIX"), "Prepend PREFIX- to every class name"),
        ("no-self-color-scheme", Switch, "Inherit `color-scheme` from the host page"),
        ("no-dark-mode-css", Switch, "Omit the transparent theme's dark-mode CSS rules"),
        ("no-chrome-css", Switch, "Omit the CSS custom properties"),
    ]),
];

/// The settings parsed from the command line.
pub struct RenderFlags {
    pub settings: Settings,
}

impl Args for RenderFlags {
    fn augment_args(mut command: Command) -> Command {
        for (heading, flags) in FLAG_GROUPS {
            for &(name, arity, help) in flags {
                let create_arg = |name| {
                    Arg::new(name).long(name).action(ArgAction::SetTrue).help_heading(heading)
                };
                let arg = create_arg(name).help(help).hide(help.is_empty());
                command = match arity {
                    Value(placeholder) => command.arg(
                        arg.action(ArgAction::Set)
                            .value_name(placeholder)
                            .allow_hyphen_values(true),
                    ),
                    Switch => command.arg(arg),
                    Negatable(negation) => {
                        command.arg(arg).arg(create_arg(negation).overrides_with(name).hide(true))
                    }
                };
            }
        }
        command.args_override_self(true).after_help(
            "A flag overrides the map's directive of the same name. `--no-NAME` negates a boolean flag.",
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for RenderFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self { settings: Settings::default() };
        flags.settings.trust_logo_path = true;
        flags.settings.trust_theme_path = true;
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for &(name, arity, _) in FLAG_GROUPS.iter().flat_map(|(_, flags)| *flags) {
            let value = match arity {
                Value(_) => matches.get_one::<String>(name).map(String::as_str),
                Negatable(negation) if matches.get_flag(negation) => Some("false"),
                Switch | Negatable(_) => matches.get_flag(name).then_some("true"),
            };
            let Some(value) = value else { continue };
            self.settings.set(name, value).map_err(|reason| {
                let message = format!("invalid value '{value}' for '--{name}': {reason}");
                clap::Error::raw(ErrorKind::ValueValidation, message)
            })?;
        }
        Ok(())
    }
}
