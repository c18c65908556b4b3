//go:build !amd64

package fasttext

func addBlock(sum *[block]float32, matrix []float32, stride int, rows []uint32) {
	addBlockPortable(sum, matrix, stride, rows)
}

func ranks(features []uint32, groups []group) int {
	return ranksPortable(features, groups)
}

func addToRows(matrix []float32, rows []uint32, scales, vector []float32) {
	addToRowsPortable(matrix, rows, scales, vector)
}
