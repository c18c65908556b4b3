//go:build !amd64 || purego

package tokens

func (w *window) scan(size int, cache *shortCache) int { return w.scanPortable(size, cache) }
