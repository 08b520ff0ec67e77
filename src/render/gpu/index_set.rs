/// Indices that have changed. Adding and draining them costs what they are, however high.
#[derive(Default)]
pub struct IndexSet {
    bits: Vec<u64>,
    indices: Vec<u32>,
}

impl IndexSet {
    pub fn insert(&mut self, index: usize) {
        let (word, bit) = (index / 64, 1 << (index % 64));
        if word >= self.bits.len() {
            self.bits.resize(word + 1, 0);
        }
        if self.bits[word] & bit == 0 {
            self.bits[word] |= bit;
            self.indices.push(index as u32);
        }
    }

    /// In ascending order.
    pub fn drain(&mut self) -> impl Iterator<Item = u32> {
        self.indices.sort_unstable();
        self.indices.iter().for_each(|&index| self.bits[index as usize / 64] = 0);
        self.indices.drain(..)
    }
}
