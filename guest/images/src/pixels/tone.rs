//! Fits light of a high dynamic range into sRGB.

use moxcms::{CicpProfile, ColorProfile, TransferCharacteristics};
use wide::f32x4;

use crate::lanes::padded;

/// Paper white in cd/m², by ITU-R BT.2408. Light is measured in multiples of it.
const REFERENCE_WHITE: f32 = 203.0;
/// Darker light is shown as it is.
const KNEE: f32 = 0.6;
const STEPS: usize = 8192;

/// Leaves shadows and mid-tones alone, and rolls highlights off so that `peak` is white.
pub struct ToneCurve {
    peak: f32,
    /// The code for each step of light.
    srgb: Box<[u8; STEPS + 1]>,
}

impl ToneCurve {
    pub fn new(peak: f32) -> Self {
        let mut srgb = Box::new([u8::MAX; STEPS + 1]);
        let mut start = 0;
        for code in 0..u8::MAX {
            let signal = (f64::from(code) + 0.5) / 255.0;
            let light = match signal {
                ..=0.040_45 => signal / 12.92,
                _ => ((signal + 0.055) / 1.055).powf(2.4),
            };
            let end = (light * STEPS as f64).ceil() as usize;
            srgb[start..end].fill(code);
            start = end;
        }
        let peak = peak.max(1.0);
        Self { peak, srgb }
    }

    /// Takes the red, green and blue of four pixels, and gives the pixels. All channels are scaled
    /// alike, which keeps the hue. What is not a number is black.
    #[inline(always)]
    pub fn map(&self, [r, g, b]: [f32x4; 3]) -> [[u8; 3]; 4] {
        let bounded = |value| positive(value).fast_min(f32x4::splat(f32::MAX));
        let [r, g, b] = [bounded(r), bounded(g), bounded(b)];
        let brightest = r.fast_max(g).fast_max(b);
        // Reinhard's curve with a white point, above the knee.
        let white = (self.peak - KNEE) / (1.0 - KNEE);
        let x = (brightest.fast_min(f32x4::splat(self.peak)) - KNEE) / (1.0 - KNEE);
        let rolled = KNEE + (1.0 - KNEE) * x * (1.0 + x / (white * white)) / (1.0 + x);
        let is_highlight = brightest.simd_gt(f32x4::splat(KNEE));
        let gain = is_highlight.select(rolled / brightest, f32x4::ONE);
        let steps = |value: f32x4| (value * gain * STEPS as f32 + 0.5).trunc_int().to_array();
        let [r, g, b] = [steps(r), steps(g), steps(b)];
        let code = |step: i32| self.srgb[(step as usize).min(STEPS)];
        let pixel = |at: usize| [code(r[at]), code(g[at]), code(b[at])];
        [pixel(0), pixel(1), pixel(2), pixel(3)]
    }
}

/// Zero for what is negative or not a number.
#[inline(always)]
pub fn positive(values: f32x4) -> f32x4 {
    values & values.simd_gt(f32x4::ZERO)
}

/// Converts the PQ and HLG signals of ITU-R BT.2100.
pub struct HdrSignal {
    /// For each code: the display's light for PQ, the scene's for HLG.
    light: [f32; 256],
    is_hlg: bool,
    to_srgb_primaries: [[f32; 3]; 3],
    curve: ToneCurve,
}

impl HdrSignal {
    const PQ_PEAK: f32 = 10_000.0 / REFERENCE_WHITE;
    const HLG_PEAK: f32 = 1000.0 / REFERENCE_WHITE;

    /// `None` unless the profile names one of the two.
    pub fn new(profile: &ColorProfile) -> Option<Self> {
        let points: CicpProfile = profile.cicp?;
        let (is_hlg, peak, light): (_, _, fn(f32) -> f32) = match points.transfer_characteristics {
            TransferCharacteristics::Smpte2084 => (false, Self::PQ_PEAK, pq_light),
            TransferCharacteristics::Hlg => (true, Self::HLG_PEAK, hlg_light),
            _ => return None,
        };
        let matrix =
            ColorProfile::new_from_cicp(points).transform_matrix(&ColorProfile::new_srgb());
        Some(Self {
            light: std::array::from_fn(|code| light(code as f32 / 255.0)),
            is_hlg,
            to_srgb_primaries: matrix.v.map(|row| row.map(|weight| weight as f32 * peak)),
            curve: ToneCurve::new(peak),
        })
    }

    pub fn convert(&self, signal: &[u8]) -> Vec<u8> {
        let mut srgb = Vec::with_capacity(signal.len().next_multiple_of(12));
        for codes in signal.chunks(12).map(padded::<12>) {
            let light = |at: usize| self.light[usize::from(codes[at])];
            let plane = |c| f32x4::from_array([light(c), light(c + 3), light(c + 6), light(c + 9)]);
            let [r, g, b] = [plane(0), plane(1), plane(2)];
            let dot = |weights: [f32; 3]| r * weights[0] + g * weights[1] + b * weights[2];
            // HLG's system gamma is 1.2 on a display of that peak.
            let gain = match self.is_hlg {
                true => dot([0.2627, 0.678, 0.0593]).powf_simd(f32x4::splat(0.2)),
                false => f32x4::ONE,
            };
            let shown = |channel: usize| dot(self.to_srgb_primaries[channel]) * gain;
            let pixels = self.curve.map([shown(0), shown(1), shown(2)]);
            srgb.extend_from_slice(pixels.as_flattened());
        }
        srgb.truncate(signal.len());
        srgb
    }
}

fn pq_light(signal: f32) -> f32 {
    let power = signal.powf(32.0 / 2523.0);
    let ratio = (power - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * power);
    ratio.powf(8192.0 / 1305.0)
}

fn hlg_light(signal: f32) -> f32 {
    if signal <= 0.5 {
        signal * signal / 3.0
    } else {
        (((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(light: [f32; 3], peak: f32) -> [u8; 3] {
        let brightest = light.into_iter().fold(0.0, f32::max);
        let [x, white] = [brightest.min(peak), peak].map(|value| (value - KNEE) / (1.0 - KNEE));
        let rolled = KNEE + (1.0 - KNEE) * x * (1.0 + x / (white * white)) / (1.0 + x);
        let gain = if x > 0.0 { rolled / brightest } else { 1.0 };
        light.map(|value| match value * gain {
            light @ ..=0.003_130_8 => (light * 12.92 * 255.0).round() as u8,
            light => ((1.055 * light.powf(1.0 / 2.4) - 0.055) * 255.0).round() as u8,
        })
    }

    #[test]
    fn four_pixels_come_out_as_the_formula_says_of_each() {
        let mut random = fastrand::Rng::with_seed(1);
        for peak in [1.0, 3.0, 500.0] {
            let curve = ToneCurve::new(peak);
            for _ in 0..5000 {
                let mut value = || match random.u8(..20) {
                    0 => f32::NAN,
                    1 => -random.f32(),
                    _ => random.f32().powi(6) * peak * 1.1,
                };
                let planes = [(); 3].map(|()| [(); 4].map(|()| value()));
                let pixels = curve.map(planes.map(f32x4::from_array));
                for (at, pixel) in pixels.into_iter().enumerate() {
                    let expected = plain(planes.map(|plane| plane[at]), peak);
                    let is_near = (0..3).all(|c| pixel[c].abs_diff(expected[c]) <= 1);
                    assert!(is_near, "{pixel:?} should be {expected:?}");
                }
            }
        }
    }
}
