package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// headroom is for what lies outside the memory budget: caches, buffers and garbage.
	headroom = 64 << 20
	// workerRoom is for a worker's documents in flight, and their garbage.
	workerRoom = 58 << 20
)

// Tune fits the runtime to a job's workers and memory, where they are set.
// GOMEMLIMIT wins.
func Tune(workers int, memory int64) {
	if workers > 0 && workers < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(workers)
	}
	switch base := heap("/memory/classes/heap/objects:bytes") + headroom; { // models and lists are loaded by now
	case os.Getenv("GOMEMLIMIT") != "":
	case memory > 0:
		debug.SetMemoryLimit(base + memory)
	default:
		followLiveHeap(base + workerRoom*int64(runtime.GOMAXPROCS(0)))
	}
}

// followLiveHeap keeps the memory limit at floor, or a quarter above what is in
// use. Left alone, the collector would double the cost of every huge page.
func followLiveHeap(floor int64) {
	debug.SetMemoryLimit(max(floor, heap("/gc/heap/live:bytes")*5/4+headroom/4))
	runtime.AddCleanup(new(*byte), followLiveHeap, floor) // runs after the next collection
}

func heap(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
