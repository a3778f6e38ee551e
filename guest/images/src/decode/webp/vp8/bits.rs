//! The arithmetic decoder, which reads one decision at a time with the odds that it is given.

#[derive(Clone, Copy)]
pub struct Bits<'a> {
    data: &'a [u8],
    /// The next byte to load. It passes the end, where zeros are read.
    next: usize,
    /// The coming bits, from the top, and how many they are.
    value: u64,
    count: u32,
    /// The interval's width less 1, from 127 to 254.
    range: u32,
}

impl<'a> Bits<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self {
            data,
            next: 0,
            value: 0,
            count: 0,
            range: 254,
        }
    }

    /// Makes room for four calls of [`Bits::decide`].
    #[inline(always)]
    pub fn refill(&mut self) {
        if self.count <= 32 {
            let rest = self.data.get(self.next..).unwrap_or_default();
            let word = rest.first_chunk().copied().unwrap_or_else(|| {
                let byte = |at| rest.get(at).copied().unwrap_or(0);
                [byte(0), byte(1), byte(2), 0]
            });
            self.value |= u64::from(u32::from_be_bytes(word)) << (32 - self.count);
            self.count += 32;
            self.next += 4;
        }
    }

    /// `odds` is the chance of `false`, out of 256.
    #[inline(always)]
    pub fn decide(&mut self, odds: u8) -> bool {
        let split = (self.range * u32::from(odds)) >> 8;
        let boundary = u64::from(split + 1) << 56;
        // Every caller branches on the answer, so each side normalises for itself.
        if self.value >= boundary {
            self.value -= boundary;
            self.normalise(self.range - split);
            true
        } else {
            self.normalise(split + 1);
            false
        }
    }

    #[inline(always)]
    fn normalise(&mut self, width: u32) {
        let shift = (width << 24).leading_zeros();
        self.range = width.wrapping_shl(shift) - 1;
        self.value = self.value.wrapping_shl(shift);
        self.count -= shift;
    }

    /// [`Bits::decide`] on whether to negate, without the branch that would so often be mispredicted.
    #[inline(always)]
    pub fn signed(&mut self, magnitude: i32) -> i32 {
        let split = self.range >> 1;
        let boundary = u64::from(split + 1) << 56;
        let negative = -i32::from(self.value >= boundary);
        self.value -= boundary & i64::from(negative) as u64;
        self.normalise(split + 1 - (negative as u32 & !self.range & 1));
        (magnitude ^ negative) - negative
    }

    #[inline(always)]
    pub fn bit(&mut self, odds: u8) -> bool {
        self.refill();
        self.decide(odds)
    }

    #[inline(never)]
    pub fn number(&mut self, width: u32) -> u8 {
        (0..width).fold(0, |number, _| number << 1 | u8::from(self.bit(128)))
    }

    pub fn flag(&mut self) -> bool {
        self.number(1) == 1
    }

    /// A magnitude and a sign if a flag says so, else 0.
    pub fn optional(&mut self, width: u32) -> i32 {
        if !self.flag() {
            return 0;
        }
        let magnitude = i32::from(self.number(width));
        if self.flag() { -magnitude } else { magnitude }
    }

    /// Whether more has been read than there is.
    pub fn has_overrun(&self) -> bool {
        self.next - self.count.div_ceil(8) as usize > self.data.len()
    }
}
