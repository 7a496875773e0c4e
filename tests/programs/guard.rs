//! Small enough to lose each of its values and blocks in turn: a loop, a panic and a clean-up.
pub struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {
        std::hint::black_box(self.0);
    }
}

#[no_mangle]
pub fn guarded(items: &[u32], risky: fn(u32) -> Option<u32>) -> u32 {
    let mut guard = Guard(0);
    while let Some(next) = risky(guard.0) {
        guard.0 = items[next as usize];
    }
    guard.0
}
