//! sRGB colours, for the light and dark colour schemes.

/// The weights of linear red, green and blue in relative luminance (WCAG 2).
const LUMINANCE_WEIGHTS: [f64; 3] = [0.2126, 0.7152, 0.0722];
/// The value of a full 8-bit channel.
const CHANNEL_MAX: f64 = 255.0;

/// A colour for each value of `prefers-color-scheme`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SchemeColors {
    /// In the light scheme.
    pub light: Rgba,
    /// In the dark scheme.
    pub dark: Rgba,
}

/// An sRGB colour with straight alpha.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rgba(pub [u8; 4]);

impl Rgba {
    /// Formats it as `#rrggbbaa`.
    #[must_use]
    pub fn to_hex(self) -> String {
        format!("#{:08x}", u32::from_be_bytes(self.0))
    }

    /// Formats it as `#rrggbb`, without its alpha.
    #[must_use]
    pub fn to_rgb_hex(self) -> String {
        format!("#{:06x}", u32::from_be_bytes(self.0) >> u8::BITS)
    }

    /// Its opacity, from 0 to 1.
    #[must_use]
    pub fn alpha(self) -> f64 {
        f64::from(self.0[3]) / CHANNEL_MAX
    }

    /// Its relative luminance as WCAG defines it, from 0 for black to 1 for white.
    #[must_use]
    pub fn luminance(self) -> f64 {
        let [red, green, blue, _] =
            self.0.map(|channel| Self::srgb_to_linear(f64::from(channel) / CHANNEL_MAX));
        LUMINANCE_WEIGHTS[0] * red + LUMINANCE_WEIGHTS[1] * green + LUMINANCE_WEIGHTS[2] * blue
    }

    /// Applies the sRGB transfer function (IEC 61966-2-1). Input and output are in `0..=1`.
    #[must_use]
    pub fn srgb_to_linear(channel: f64) -> f64 {
        if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
    }

    /// Converts a `fraction` in `0..=1` to an 8-bit channel.
    #[must_use]
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast clamps")]
    pub fn quantise_channel(fraction: f64) -> u8 {
        (fraction * CHANNEL_MAX).round() as u8
    }
}
