// Truth: churn allocates 100 vectors of 8000 bytes, and frees them.
#[inline(never)]
fn churn() {
    for _ in 0..100 {
        std::hint::black_box(Vec::<u64>::with_capacity(1000));
    }
}

fn main() {
    churn();
}
