//! The light and dark palettes. Every ink is also used for text, so each keeps WCAG's 4.5:1.

use crate::report::Ink;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

/// Red, green and blue as `0xRRGGBB`, and an opacity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(pub u32, pub f64);

#[derive(Debug)]
pub struct Palette {
    pub surface: Colour,
    /// A veil over what lies beyond a budget.
    pub shade: Colour,
    pub grid: Colour,
    pub cloud: Colour,
    pub text: Colour,
    pub muted: Colour,
    /// Okabe and Ito's hues, which stay apart under colour blindness, moved in lightness.
    series: [u32; 6],
}

const LIGHT: Palette = Palette {
    surface: Colour(0xff_ff_ff, 1.0),
    shade: Colour(0x70_62_29, 0.07),
    grid: Colour(0xe6_e4_df, 1.0),
    cloud: Colour(0x7d_87_93, 0.3),
    text: Colour(0x1c_1c_1c, 1.0),
    muted: Colour(0x60_63_68, 1.0),
    series: [0x0b_62_a4, 0xb8_48_08, 0x0a_7a_5c, 0xa3_34_7c, 0x7d_66_00, 0x3d_47_52],
};

const DARK: Palette = Palette {
    surface: Colour(0x1e_1f_22, 1.0),
    shade: Colour(0xff_ff_ff, 0.05),
    grid: Colour(0x38_3a_3f, 1.0),
    cloud: Colour(0x9a_a4_b0, 0.3),
    text: Colour(0xec_ec_ea, 1.0),
    muted: Colour(0xa6_a9_ae, 1.0),
    series: [0x62_b0_f0, 0xf5_96_50, 0x45_cc_a0, 0xe8_8b_c8, 0xe3_d5_5c, 0xc5_ce_d8],
};

impl Theme {
    pub(crate) fn palette(self) -> &'static Palette {
        match self {
            Self::Light => &LIGHT,
            Self::Dark => &DARK,
        }
    }
}

impl Palette {
    pub fn ink(&self, ink: Ink) -> Colour {
        match ink {
            Ink::Text => self.text,
            Ink::Muted => self.muted,
            Ink::Series(n) => Colour(self.series[usize::from(n) % self.series.len()], 1.0),
        }
    }
}

impl Colour {
    pub fn faded(self, opacity: f64) -> Self {
        Self(self.0, opacity)
    }

    pub fn channels(self) -> [u8; 3] {
        let [_, channels @ ..] = self.0.to_be_bytes();
        channels
    }

    /// A map's colour from 0 to 1: viridis, light to dark, so that it also reads in grey.
    ///
    /// It changes fastest near 0, because the best values crowd there and a few poor ones trail.
    pub fn ramp(share: f64) -> Self {
        const STOPS: [u32; 5] = [0xfd_e7_25, 0x5e_c9_62, 0x21_91_8c, 0x3b_52_8b, 0x44_01_54];
        let along = share.clamp(0.0, 1.0).sqrt() * (STOPS.len() - 1) as f64;
        let stop = (along as usize).min(STOPS.len() - 2);
        let [from, to] = [stop, stop + 1].map(|at| Self(STOPS[at], 1.0).channels().map(f64::from));
        let mix = |n: usize| (from[n] + (to[n] - from[n]) * (along - stop as f64)) as u8;
        Self(u32::from_be_bytes([0, mix(0), mix(1), mix(2)]), 1.0)
    }
}
