// The marked line has nearly all the time of its function.
function chase(next, at) {
  let mix = 0;
  for (let i = 0; i < 200000; i++) {
    at = next[at]; // chase
    mix = (mix + at) | 0;
    mix ^= mix >> 3;
  }
  return at + (mix & 0);
}

const size = 1 << 24;
const next = new Int32Array(size);
for (let i = 0; i < size; i++) next[i] = (Math.imul(i, 1664525) + 1013904223) & (size - 1);
console.log(process.pid);
for (let round = 0, at = 0; round < 40; round++) at = chase(next, at);
