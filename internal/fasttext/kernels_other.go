//go:build !amd64

package fasttext

func addBlock(sum *[block]float32, matrix []float32, stride int, rows []uint32) {
	addBlockPortable(sum, matrix, stride, rows)
}

func ranks(features []uint32, present []uint64, before []uint32) int {
	return ranksPortable(features, present, before)
}

func addToRows(matrix []float32, rows []uint32, scales, vector []float32) {
	addToRowsPortable(matrix, rows, scales, vector)
}
