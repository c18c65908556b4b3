package fasttext

import (
	"math"
	"slices"
)

// The last bit of math.Exp and math.Log depends on the processor. These two use
// only rounded sums and products, so that scores are the same everywhere.

// Smoothing is what fastText adds to a probability before its logarithm.
const Smoothing = 1e-5

// Exp returns e**x.
func Exp(x float32) float32 {
	switch {
	case x < -104:
		return 0
	case x > 88:
		return math.MaxFloat32
	}
	// e**x = 2**k * e**r, with r small enough for a short Taylor series.
	k := math.Floor(mulAdd(float64(x), math.Log2E, 0.5))
	r := mulAdd(k, -math.Ln2, float64(x))
	r2 := float64(r * r)
	r4 := float64(r2 * r2)
	low := mulAdd(r2, mulAdd(r, 1./6, 1./2), r+1)
	middle := mulAdd(r2, mulAdd(r, 1./5040, 1./720), mulAdd(r, 1./120, 1./24))
	high := mulAdd(r2, mulAdd(r, 1./39916800, 1./3628800), mulAdd(r, 1./362880, 1./40320))
	series := mulAdd(r4, mulAdd(r4, high, middle), low)
	return float32(series * math.Float64frombits(uint64(int(k)+1023)<<52))
}

// LogSmoothed returns log(p + Smoothing).
func LogSmoothed(p float32) float32 {
	f, k := math.Frexp(float64(p) + Smoothing)
	if f < math.Sqrt2/2 {
		f, k = f+f, k-1
	}
	s := (f - 1) / (f + 1) // log(f) = 2 atanh(s)
	s2, series := float64(s*s), 0.0
	for _, c := range [...]float64{2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2} {
		series = mulAdd(series, s2, c)
	}
	return float32(mulAdd(s, series, float64(float64(k)*math.Ln2)))
}

// mulAdd rounds twice: the conversion keeps the compiler from fusing.
func mulAdd(a, b, c float64) float64 { return float64(a*b) + c }

// ToProbabilities replaces scores by their softmax.
func ToProbabilities(scores []float32) {
	top := slices.Max(scores)
	var sum float32
	for i, x := range scores {
		scores[i] = Exp(x - top)
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
}
