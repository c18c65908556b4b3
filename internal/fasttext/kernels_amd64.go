package fasttext

import "golang.org/x/sys/cpu"

func addBlock(sum *[block]float32, matrix []float32, stride int, rows []uint32) {
	if cpu.X86.HasAVX2 && len(rows) > 0 {
		addBlockAVX2(sum, matrix, stride, rows)
	} else {
		addBlockPortable(sum, matrix, stride, rows)
	}
}

func addToRows(matrix []float32, rows []uint32, scales, vector []float32) {
	if cpu.X86.HasAVX2 {
		addToRowsAVX2(matrix, rows, scales, vector)
	} else {
		addToRowsPortable(matrix, rows, scales, vector)
	}
}

func ranks(features []uint32, groups []group) int {
	if cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT && len(features) > 0 {
		return ranksBMI2(features, groups)
	}
	return ranksPortable(features, groups)
}

//go:noescape
func addBlockAVX2(sum *[block]float32, matrix []float32, stride int, rows []uint32)

//go:noescape
func ranksBMI2(features []uint32, groups []group) int

//go:noescape
func addToRowsAVX2(matrix []float32, rows []uint32, scales, vector []float32)
