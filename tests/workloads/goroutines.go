// Truth: four goroutines do all the work, in working. It prints "done".
package main

import (
	"fmt"
	"sync"
)

//go:noinline
func working(sum *int, group *sync.WaitGroup) {
	for i := 0; i < 60000000; i++ {
		*sum += i % 7
	}
	group.Done()
}

func main() {
	var group sync.WaitGroup
	for i := 0; i < 4; i++ {
		group.Add(1)
		go working(new(int), &group)
	}
	group.Wait()
	fmt.Println("done")
}
