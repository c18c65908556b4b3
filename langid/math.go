package langid

import "math"

// The last bit of math.Exp and math.Log depends on the processor. These two use
// only rounded sums and products, so that scores are the same everywhere.

// smoothing is what fastText adds to a probability before its logarithm.
const smoothing = 1e-5

// exp returns e**x.
func exp(x float32) float32 {
	switch {
	case x < -104:
		return 0
	case x > 88:
		return math.MaxFloat32
	}
	// e**x = 2**k * e**r, with r small enough for a short Taylor series.
	k := math.Floor(float64(float64(x)*math.Log2E) + 0.5)
	r := float64(x) - float64(k*math.Ln2)
	series := polynomial(r, []float64{1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040,
		1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800})
	return float32(series * math.Float64frombits(uint64(int(k)+1023)<<52))
}

// logSmoothed returns log(p + smoothing).
func logSmoothed(p float32) float32 {
	f, k := math.Frexp(float64(p) + smoothing)
	if f < math.Sqrt2/2 {
		f, k = f+f, k-1
	}
	s := (f - 1) / (f + 1) // log(f) = 2 atanh(s)
	series := polynomial(float64(s*s), []float64{2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17})
	return float32(float64(s*series) + float64(float64(k)*math.Ln2))
}

func polynomial(x float64, coefficients []float64) float64 {
	sum := 0.0
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = float64(sum*x) + coefficients[i]
	}
	return sum
}
