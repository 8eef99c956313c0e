//! The interface through which the pipeline uses files, a clock and threads.

use std::path::Path;

use railcheck_render::LogoError;

/// Platform services. The default methods read no file, measure nothing and run sequentially.
///
/// ```
/// use std::path::Path;
///
/// use railcheck::render::LogoError;
/// use railcheck::{Host, Settings, Source};
///
/// struct BundledLogo;
///
/// impl Host for BundledLogo {
///     fn read_logo(&self, _: &str, _: Option<&Path>) -> Result<Vec<u8>, LogoError> {
///         Ok(br#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 3 1"/>"#.into())
///     }
/// }
///
/// let source = Source { path: "-".into(), text: "%%metro logo: logo.svg\na --> b".into() };
/// let drawing = railcheck::draw_map_with(&BundledLogo, &source, &Settings::default())?;
/// assert!(drawing.to_svg().contains("<image"));
/// # Ok::<(), railcheck::Error>(())
/// ```
pub trait Host: Sync {
    /// Returns the content of the logo file `name`. `map_path` is the path of the map if `name` is
    /// untrusted, in which case the host must confine it, and `None` if the user supplied `name`.
    ///
    /// # Errors
    /// If the file is missing, unreadable or not permitted. The logo is then omitted with a warning.
    fn read_logo(&self, name: &str, _map_path: Option<&Path>) -> Result<Vec<u8>, LogoError> {
        Err(LogoError::NotFound(name.into()))
    }

    /// Returns the text of the theme file `name`. `map_path` is as for [`Host::read_logo`].
    ///
    /// # Errors
    /// The reason why the file cannot be read, which fails the map.
    fn read_theme(&self, _name: &str, _map_path: Option<&Path>) -> Result<String, String> {
        Err("this host reads no files".into())
    }

    /// Runs one named step of the pipeline, which the host may time.
    fn run_step<T>(&self, _name: &'static str, step: impl FnOnce() -> T) -> T {
        step()
    }

    /// Called at the end of each layout phase, which started when the previous step or phase ended.
    fn record_phase_end(&self, _phase_id: &'static str) {}

    /// Runs two independent tasks, possibly in parallel.
    fn join_tasks<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        (first(), second())
    }
}

/// The [`Host`] with only the default methods. A logo must be a `data:` URI.
#[derive(Debug, Clone, Copy, Default)]
pub struct DefaultHost;

impl Host for DefaultHost {}
