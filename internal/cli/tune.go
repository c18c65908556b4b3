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
// GOMEMLIMIT or GOGC leaves the collector to the user.
func Tune(workers int, memory int64) {
	if workers > 0 && workers < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(workers)
	}
	if os.Getenv("GOMEMLIMIT") != "" || os.Getenv("GOGC") != "" {
		return
	}
	base := heap("/memory/classes/heap/objects:bytes") + headroom // models and lists are loaded by now
	room := workerRoom * int64(runtime.GOMAXPROCS(0))
	tuneCollector(func(live int64) {
		// A collection costs the same however little garbage there is, as most
		// pointers are in tables that never change. So it waits for the room to fill.
		debug.SetGCPercent(int(max(100*room/live, 100)))
		if memory > 0 {
			debug.SetMemoryLimit(base + memory)
			return
		}
		// Without a limit, the heap would grow to twice the size of a huge page.
		debug.SetMemoryLimit(max(base+room, live*5/4+headroom/4))
	})
}

// tuneCollector calls tune with the size of the live heap: now, and after each collection.
func tuneCollector(tune func(live int64)) {
	const smallestHeap = 4 << 20
	tune(max(heap("/gc/heap/live:bytes"), smallestHeap))
	runtime.AddCleanup(new(*byte), tuneCollector, tune)
}

func heap(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
