package fasttext

import "math/bits"

// The loops that run once for each feature. On amd64 they have twins in
// assembly, which give the same bits.

// block is how many columns are summed at once.
const block = 16

// AddRows adds the given rows of a matrix, whose stride is len(sum), to sum.
// It adds them one after another in float32, as fastText does: on a long text
// any other order drifts from fastText's scores. Every row must be in the matrix.
func AddRows(sum, matrix []float32, rows []uint32) {
	for column := 0; column < len(sum); column += block {
		addBlock((*[block]float32)(sum[column:]), matrix[column:], len(sum), rows)
	}
}

// addBlockPortable takes half a block at a time, which fits in registers.
func addBlockPortable(sum *[block]float32, matrix []float32, stride int, rows []uint32) {
	for half := 0; half < block; half += 8 {
		s := (*[8]float32)(sum[half:])
		a, b, c, d, e, f, g, h := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for _, row := range rows {
			at := int(row)*stride + half
			v := matrix[at : at+8 : at+8]
			a, b, c, d, e, f, g, h = a+v[0], b+v[1], c+v[2], d+v[3], e+v[4], f+v[5], g+v[6], h+v[7]
		}
		*s = [8]float32{a, b, c, d, e, f, g, h}
	}
}

// AddToRows adds vector, times scales[i], to row rows[i] of a matrix whose stride is len(vector).
func AddToRows(matrix []float32, rows []uint32, scales, vector []float32) {
	if len(rows) > 0 {
		addToRows(matrix, rows, scales[:len(rows)], vector)
	}
}

func addToRowsPortable(matrix []float32, rows []uint32, scales, vector []float32) {
	for i, row := range rows {
		weights := matrix[int(row)*len(vector):][:len(vector)]
		for j, x := range vector {
			weights[j] += float32(scales[i] * x) // the conversion forbids a fused multiply-add
		}
	}
}

// ranksPortable replaces the features that are present by their ranks, moves
// them to the front, and returns their number.
func ranksPortable(features []uint32, groups []group) int {
	n := 0
	for _, f := range features { // no branch: which features remain is unpredictable
		g := groups[f/32]
		rest := g.present << (f % 32)
		features[n] = g.through - uint32(bits.OnesCount32(rest))
		n += int(rest >> 31)
	}
	return n
}
