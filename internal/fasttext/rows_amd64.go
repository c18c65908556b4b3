package fasttext

// addBlock is addBlockPortable in SSE, for one row or more.
//
//go:noescape
func addBlock(sum *[block]float32, matrix []float32, stride int, rows []uint32)
