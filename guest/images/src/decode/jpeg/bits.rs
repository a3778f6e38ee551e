//! Reads the bits of a scan.

/// Zeros after an interval's last byte, so that a refill never has to ask how much is left.
const PADDING: usize = 16;

/// The coded data of one restart interval, without stuffed bytes and in reverse: WebAssembly has
/// no big-endian load, and a little-endian one going backwards does the same.
pub struct Interval(Vec<u8>);

impl Interval {
    /// With room for any interval of a scan's `data`, so that it never moves.
    pub fn with_room_for(data: &[u8]) -> Self {
        Self(Vec::with_capacity(data.len() + PADDING))
    }

    /// Loads the interval that starts `data` and moves past it. Returns the number of the restart
    /// marker that ends it, if one does.
    pub fn load(&mut self, data: &mut &[u8]) -> Option<u8> {
        self.0.clear();
        let marker = loop {
            let run = memchr::memchr(0xff, data).unwrap_or(data.len());
            self.0.extend_from_slice(&data[..run]);
            let fill = data[run..].iter().take_while(|&&byte| byte == 0xff).count();
            let code = data.get(run + fill).copied();
            *data = data.get(run + fill + 1..).unwrap_or_default();
            match code {
                Some(0) => self.0.push(0xff),
                Some(code @ 0xd0..=0xd7) => break Some(code - 0xd0),
                _ => break None,
            }
        };
        self.0.extend([0; PADDING]);
        self.0.reverse();
        marker
    }

    pub fn bits(&self) -> Bits<'_> {
        Bits {
            reversed: &self.0,
            next: self.0.len() - 8,
            buffer: 0,
            count: 0,
        }
    }

    /// The bytes that `bits` has not reached.
    pub fn unread(&self, bits: &Bits) -> &[u8] {
        &self.0[PADDING..][..bits.remaining().max(0) as usize / 8]
    }
}

#[derive(Clone, Copy)]
pub struct Bits<'a> {
    reversed: &'a [u8],
    /// Where the next eight bytes start. It wraps below 0 on a long overrun.
    next: usize,
    /// The coming bits, from the top.
    buffer: u64,
    count: u32,
}

impl Bits<'_> {
    /// Makes at least 56 bits available.
    #[inline(always)]
    pub fn refill(&mut self) {
        if let Some(word) = self.reversed.get(self.next..).and_then(<[u8]>::first_chunk) {
            self.buffer |= u64::from_le_bytes(*word).wrapping_shr(self.count);
        }
        self.next = self.next.wrapping_sub((!self.count as usize & 63) >> 3);
        self.count |= 56;
    }

    /// The next `count` bits, for a count from 1 to 63.
    #[inline(always)]
    pub fn peek(&self, count: u32) -> u64 {
        self.buffer.wrapping_shr(count.wrapping_neg())
    }

    #[inline(always)]
    pub fn take(&mut self, count: u32) -> u64 {
        let bits = self.peek(count);
        self.buffer = self.buffer.wrapping_shl(count);
        self.count = self.count.wrapping_sub(count);
        bits
    }

    /// Shifts the next `count` bits, from 0 to 63, into `earlier`. One symbol may have been read
    /// since the last refill.
    #[inline(always)]
    pub fn append(&mut self, mut earlier: u64, mut count: u32) -> u64 {
        const AFTER_SYMBOL: u32 = 26;
        if count > AFTER_SYMBOL {
            earlier = earlier << AFTER_SYMBOL | self.take(AFTER_SYMBOL);
            count -= AFTER_SYMBOL;
            self.refill();
        }
        let bits = self.buffer >> 1 >> (63 - count);
        self.take(count);
        earlier << count | bits
    }

    /// Negative once more bits have been taken than the interval has.
    #[inline(always)]
    pub fn remaining(&self) -> i64 {
        (self.next as isize as i64 + 8 - PADDING as i64) * 8 + i64::from(self.count as i32)
    }
}
