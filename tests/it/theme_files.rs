//! YAML theme files: stacking, precedence, errors and confinement.

use rstest::rstest;

use crate::render::create_temp_directory;
use crate::run_railcheck;

const MAP: &str = "%%metro line: m | Main\nsubgraph s [Steps]\na -->|m| b\nend\n";

#[test]
fn files_are_merged_in_order_below_directives_and_flags() {
    let map = format!("{MAP}%%metro theme: seqera, themes/brand.yaml\n%%metro y_spacing: 50");
    let brand = "dark: {title_color: '#abcdef'}\ntitle_color: '#123456'\nextends: base.yaml\n\
                 line_width: 6\nnumber_sections: false\nlayout: {x_spacing: 200}";
    let base = "line_width: 9\nlight:\n  line_colors: ['#d0213a', teal]";
    let files =
        [("map.mmd", map.as_str()), ("themes/brand.yaml", brand), ("themes/base.yaml", base)];
    let directory = create_temp_directory(&files);
    let render = |flags: &[&str]| {
        let output = run_railcheck(
            &directory,
            &[&["render", "map.mmd", "-o-", "--validate"], flags].concat(),
        );
        assert_eq!((output.exit_code, output.stderr.as_str()), (0, ""));
        output.stdout
    };
    let svg = render(&[]);
    for expected in ["light-dark(#123456,#abcdef)", "stroke-width=\"6\"", "#d0213a", "#1a1625"] {
        assert!(svg.contains(expected), "{expected}");
    }
    assert!(!svg.contains("class=\"nf-metro-section-num-circle"));
    assert_eq!(svg, render(&["--x-spacing=200"]));
    assert_ne!(svg, render(&["--x-spacing=100"]));
    assert!(!render(&["--theme=default"]).contains("#123456"));
}

#[rstest]
#[case(
    "name: x\nlight:\n  label_color: 'red}</style>'",
    2,
    "line 3, `light.label_color`: expected a CSS colour"
)]
#[case("label_color: #fff", 2, "quote one that starts with `#`")]
#[case("line_width: .nan", 2, "expected a number")]
#[case("extends: theme.yaml", 2, "extends itself")]
#[case("extends: ../outside.yaml", 2, "outside the map's repository")]
#[case("extends: absent.yaml", 2, "it was not found")]
#[case("just text", 2, "not a YAML mapping")]
#[case(
    "label_colour: red\nstation_glyph: tick",
    0,
    "`label_colour` (did you mean `label_color`?), `station_glyph`"
)]
fn invalid_theme_is_reported(#[case] theme: &str, #[case] exit_code: i32, #[case] message: &str) {
    let map = format!("{MAP}%%metro theme: theme.yaml");
    let files = [
        ("repo/.git/HEAD", ""),
        ("repo/map.mmd", &map),
        ("repo/theme.yaml", theme),
        ("outside.yaml", "name: x"),
    ];
    let directory = create_temp_directory(&files);
    let output = run_railcheck(&directory, &["render", "repo/map.mmd"]);
    assert!(output.exit_code == exit_code && output.stderr.contains(message), "{output:?}");
}

#[test]
fn only_a_flag_may_name_a_theme_outside_the_repository() {
    let map = format!("{MAP}%%metro output: a.svg | theme=../outside.yaml");
    let files = [("repo/.git/HEAD", ""), ("repo/map.mmd", &map), ("outside.yaml", "name: x")];
    let directory = create_temp_directory(&files);
    let repository = directory.path().join("repo");
    assert!(run_railcheck(&repository, &["render", "map.mmd"]).stderr.contains("is outside"));
    let output =
        run_railcheck(&repository, &["render", "map.mmd", "-o-", "--theme=../outside.yaml"]);
    assert_eq!(output.exit_code, 0, "{output:?}");
}
