// Truth: Work makes Go's runtime handle signals, for preemption and for null pointers, and then returns.
package main

import "C"
import "runtime"

var total int

func survive() {
	defer func() { _ = recover() }()
	var nowhere *int
	*nowhere = 1
}

//export Work
func Work() {
	go runtime.GC()
	for i := 0; i < 100000000; i++ {
		if total += i; i%10000000 == 0 {
			survive()
		}
	}
}

func main() {}
