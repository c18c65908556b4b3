//go:build !purego

package tokens

import "golang.org/x/sys/cpu"

func (w *window) scan(size int, cache *shortCache) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 {
		return scanAVX2(w, size, cache)
	}
	return w.scanPortable(size, cache)
}

// scanAVX2 is scanPortable with true prefetches.
//
//go:noescape
func scanAVX2(w *window, size int, cache *shortCache) int
