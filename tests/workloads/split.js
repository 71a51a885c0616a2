function heavy(n) {
  let x = 1;
  for (let i = 0; i < 3 * n; i++) x = Math.sqrt(x + i); // three parts
  for (let i = 0; i < n; i++) x = Math.sqrt(x + i); // one part
  return x;
}

const start = process.cpuUsage();
console.log(process.pid);
while (process.cpuUsage(start).user < 1000 * process.argv[2]) globalThis.sink = heavy(1e6);
