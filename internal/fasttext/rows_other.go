//go:build !amd64

package fasttext

func addBlock(sum *[block]float32, matrix []float32, stride int, rows []uint32) {
	addBlockPortable(sum, matrix, stride, rows)
}
