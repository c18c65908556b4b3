package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
)

// quantise is product quantisation. It stores each row as a byte for its length,
// and a byte for each pair of columns of its direction.
func quantise(m fasttext.Matrix, dim int, random *rand.Rand) fasttext.Matrix {
	norms := make([]float32, 0, m.Rows)
	directions := make([]float32, 0, m.Rows*dim)
	origin := make([]float32, dim)
	for row := range slices.Chunk(m.Dense, fasttext.Stride(dim)) {
		norm := float32(math.Sqrt(float64(distance(origin, row))))
		norms = append(norms, norm)
		for _, x := range row[:dim] {
			directions = append(directions, x/max(norm, 1e-9))
		}
	}
	width := 2 - dim%2
	return fasttext.Matrix{Rows: m.Rows, Quantised: encode(directions, dim, width, random), Norms: encode(norms, 1, 1, random)}
}

// encode cuts rows into parts of the given width, which must divide dim.
func encode(values []float32, dim, width int, random *rand.Rand) *fasttext.Quantised {
	rows, parts := len(values)/dim, dim/width
	q := &fasttext.Quantised{
		Shape: fasttext.Shape{Dim: int32(dim), Parts: int32(parts), Width: int32(width), LastWidth: int32(width)},
		Codes: make([]byte, rows*parts),
	}
	for part := range parts {
		points := make([][]float32, rows)
		for row := range points {
			points[row] = values[row*dim+part*width:][:width]
		}
		centroids := cluster(points, random)
		q.Centroids = append(q.Centroids, centroids...)
		for row, point := range points {
			q.Codes[row*parts+part] = byte(nearest(centroids, point))
		}
	}
	return q
}

// cluster is online k-means. Each new centroid is the farthest of a few points
// from the earlier ones, so that the rare large values get centroids too.
func cluster(points [][]float32, random *rand.Rand) []float32 {
	draw := func() []float32 { return points[random.IntN(len(points))] }
	width := len(points[0])
	centroids := append([]float32(nil), draw()...)
	for len(centroids) < fasttext.Centroids*width {
		var farthest []float32
		most := float32(-1)
		for range 100 {
			p := draw()
			if d := distance(p, centroids[nearest(centroids, p)*width:]); d > most {
				farthest, most = p, d
			}
		}
		centroids = append(centroids, farthest...)
	}
	var members [fasttext.Centroids]float32
	for range points {
		p := draw()
		c := nearest(centroids, p)
		members[c]++
		for i, x := range p {
			centroids[c*width+i] += (x - centroids[c*width+i]) / (members[c] + 1)
		}
	}
	return centroids
}

func nearest(centroids, point []float32) int {
	best, least := 0, float32(math.MaxFloat32)
	for at := 0; at < len(centroids); at += len(point) {
		if d := distance(point, centroids[at:]); d < least {
			best, least = at, d
		}
	}
	return best / len(point)
}

// distance is the squared distance from a to the start of b.
func distance(a, b []float32) float32 {
	var sum float32
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return sum
}
