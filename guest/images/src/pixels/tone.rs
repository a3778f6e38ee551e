//! Fits light of a high dynamic range into sRGB.

use moxcms::{CicpProfile, ColorProfile, TransferCharacteristics};

/// Paper white in cd/m², by ITU-R BT.2408. Light is measured in multiples of it.
const REFERENCE_WHITE: f32 = 203.0;
/// Darker light is shown as it is.
const KNEE: f32 = 0.6;
const STEPS: usize = 8192;

/// Leaves shadows and mid-tones alone, and rolls highlights off so that `peak` is white.
pub struct ToneCurve {
    peak: f32,
    srgb: Vec<u8>,
}

impl ToneCurve {
    pub fn new(peak: f32) -> Self {
        let encode = |step: usize| {
            let light = step as f64 / STEPS as f64;
            let signal = if light <= 0.003_130_8 {
                light * 12.92
            } else {
                1.055 * light.powf(1.0 / 2.4) - 0.055
            };
            (signal * 255.0).round() as u8
        };
        Self {
            peak: peak.max(1.0),
            srgb: (0..=STEPS).map(encode).collect(),
        }
    }

    /// All channels are scaled alike, which keeps the hue. What is not a number is black.
    pub fn map(&self, light: [f32; 3]) -> [u8; 3] {
        let light = light.map(|value| value.clamp(0.0, f32::MAX));
        let brightest = light.into_iter().fold(0.0, f32::max);
        let gain = if brightest > KNEE {
            // Reinhard's curve with a white point, above the knee.
            let [x, white] =
                [brightest.min(self.peak), self.peak].map(|v| (v - KNEE) / (1.0 - KNEE));
            (KNEE + (1.0 - KNEE) * x * (1.0 + x / (white * white)) / (1.0 + x)) / brightest
        } else {
            1.0
        };
        light.map(|value| self.srgb[((value * gain * STEPS as f32 + 0.5) as usize).min(STEPS)])
    }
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
        let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let pixels = signal.as_chunks::<3>().0.iter().map(|codes| {
            let light = codes.map(|code| self.light[usize::from(code)]);
            // HLG's system gamma is 1.2 on a display of that peak.
            let gain = if self.is_hlg {
                dot([0.2627, 0.678, 0.0593], light).powf(0.2)
            } else {
                1.0
            };
            self.curve
                .map(self.to_srgb_primaries.map(|row| dot(row, light) * gain))
        });
        pixels.collect::<Vec<_>>().into_flattened()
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
