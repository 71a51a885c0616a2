// Slow, mended and well-written kernels in Rust. README.md has the form of the marks.
use std::hint::black_box;
use std::time::Instant;

const SIDE: usize = 2048;

#[inline(never)]
fn column_sums(grid: &[u64]) -> u64 {
    let mut total = 0u64;
    for column in 0..SIDE {
        for row in 0..SIDE {
            total ^= grid[row * SIDE + column]; // column_sums: memory stride
        }
    }
    total
}

#[inline(never)]
fn column_sums_mended(grid: &[u64]) -> u64 {
    let mut total = 0u64;
    for row in 0..SIDE {
        for column in 0..SIDE {
            total ^= grid[row * SIDE + column];
        }
    }
    total
}

#[inline(never)]
fn energy(values: &[f32]) -> f32 {
    let mut total = 0.0;
    for value in values {
        total += value * value; // energy: chain scalar | -Ctarget-cpu=native
    }
    total
}

#[inline(never)]
fn energy_mended(values: &[f32]) -> f32 {
    let mut totals = [0.0; 8];
    for chunk in values.chunks_exact(8) {
        for (total, value) in totals.iter_mut().zip(chunk) {
            *total += value * value;
        }
    }
    totals.iter().sum()
}

#[inline(never)]
fn zipped(out: &mut [f32], from: &[f32]) {
    for (to, value) in out.iter_mut().zip(from) {
        *to = 0.5 * *to + value; // zipped: good
    }
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let seconds: f64 = words[2].parse().unwrap();
    let grid = vec![1u64; SIDE * SIDE];
    let (mut out, values) = (vec![1.0f32; 1024], vec![1.5f32; 1024]);
    let (start, mut calls) = (Instant::now(), 0.0);
    while start.elapsed().as_secs_f64() < seconds {
        match words[1].as_str() {
            "column_sums" => _ = black_box(column_sums(black_box(&grid))),
            "column_sums_mended" => _ = black_box(column_sums_mended(black_box(&grid))),
            "energy" => (0..1000).for_each(|_| _ = black_box(energy(black_box(&values)))),
            "energy_mended" => (0..1000).for_each(|_| _ = black_box(energy_mended(black_box(&values)))),
            "zipped" => (0..1000).for_each(|_| zipped(black_box(&mut out), black_box(&values))),
            _ => std::process::exit(2),
        }
        calls += 1.0;
    }
    println!("{}", start.elapsed().as_secs_f64() / calls);
}
