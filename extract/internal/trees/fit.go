package trees

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

// A Group is some samples that share a loss, such as the lines of a page.
type Group struct {
	Size   int     // how many samples there are
	Blocks []Block // their features; sample i is lane i%Lanes of block i/Lanes

	// Loss sets each sample's derivatives, given the probability that the trees so far give it.
	Loss func(probabilities []float32, derivatives []Derivatives)
}

// Derivatives are the first and second derivatives of a loss by the log-odds of a sample.
type Derivatives struct{ Gradient, Hessian float32 }

func (d *Derivatives) add(other Derivatives) {
	d.Gradient += other.Gradient
	d.Hessian += other.Hessian
}

// importance is how much a sample can teach the next tree.
func (d Derivatives) importance() float32 { return float32(math.Abs(float64(d.Gradient))) + d.Hessian }

// Settings say how to fit an ensemble.
type Settings struct {
	Features     int // how many are in use
	Trees        int
	LearningRate float32
	L2           float32 // added to the Hessian of each leaf, which pulls it toward 0
	RowsPerTree  int     // about how many samples each tree sees
	FeatureShare float32 // the share of the features that each level may test
	GroupShare   float32 // the share of the groups that each tree sees
	Seed         uint64
}

// A row is a sample that one tree sees.
type row struct {
	Derivatives
	sample int32
	leaf   uint8
}

type fitter struct {
	Settings
	groups []Group
	random *rand.Rand

	// By sample, through all groups:
	values      [][MaxFeatures]uint8
	scores      []int16
	derivatives []Derivatives

	rows    []row
	columns [][]uint8 // by feature and row
}

// Fit minimises the sum of the groups' losses by Newton boosting: each tree is
// grown level by level, from histograms of the derivatives, to correct the
// trees before it. The same groups and settings give the same ensemble.
func Fit(groups []Group, settings Settings) Ensemble {
	f := fitter{Settings: settings, groups: groups, random: rand.New(rand.NewPCG(settings.Seed, 0))}
	samples := 0
	for _, group := range groups {
		samples += group.Size
	}
	f.values = make([][MaxFeatures]uint8, 0, samples)
	for _, group := range groups {
		for i := range group.Size {
			var values [MaxFeatures]uint8
			for feature := range settings.Features {
				values[feature] = group.Blocks[i/Lanes][feature][i%Lanes]
			}
			f.values = append(f.values, values)
		}
	}
	f.scores = make([]int16, samples)
	f.derivatives = make([]Derivatives, samples)
	f.columns = make([][]uint8, settings.Features)

	// A pass over all samples takes longer than growing a tree, so trees share one.
	const treesPerPass = 2
	ensemble := make(Ensemble, settings.Trees)
	var latest Ensemble
	for batch := range slices.Chunk(ensemble, treesPerPass) {
		f.include(latest)
		f.sampleRows()
		for i := range batch {
			batch[i] = f.grow()
		}
		latest = batch
	}
	return ensemble
}

// logistic holds the probability for each score, from the lowest up.
var logistic = sync.OnceValue(func() *[1 << 16]float32 {
	var table [1 << 16]float32
	for i := range table {
		table[i] = float32(1 / (1 + math.Exp(-float64(i+math.MinInt16)/Unit)))
	}
	return &table
})

// include adds new trees to the scores, and renews the derivatives.
func (f *fitter) include(added Ensemble) {
	var probabilities []float32
	table, first := logistic(), 0
	for _, group := range f.groups {
		probabilities = probabilities[:0]
		for b := range group.Blocks {
			var change Scores
			added.Score(&group.Blocks[b], &change)
			scores := f.scores[first+b*Lanes : first+min((b+1)*Lanes, group.Size)]
			for lane := range scores {
				scores[lane] += change[lane]
				probabilities = append(probabilities, table[int(scores[lane])-math.MinInt16])
			}
		}
		if derivatives := f.derivatives[first : first+group.Size]; f.random.Float32() < f.GroupShare {
			group.Loss(probabilities, derivatives)
		} else {
			clear(derivatives)
		}
		first += group.Size
	}
}

// sampleRows draws samples in proportion to their importance, and weights them
// so that sums stay unbiased (minimal variance sampling).
func (f *fitter) sampleRows() {
	var total float64
	for _, d := range f.derivatives {
		total += float64(d.importance())
	}
	// Systematic sampling needs one random number, not one for each sample.
	scale, due := float32(float64(f.RowsPerTree)/total), f.random.Float32()
	f.rows = f.rows[:0]
	for i, d := range f.derivatives {
		chance := scale * d.importance()
		if chance > 1 {
			chance = 1
		}
		due += chance
		if due >= 1 {
			due--
			f.rows = append(f.rows, row{Derivatives: Derivatives{d.Gradient / chance, d.Hessian / chance}, sample: int32(i)})
		}
	}
	for feature := range f.columns {
		f.columns[feature] = slices.Grow(f.columns[feature][:0], len(f.rows))[:len(f.rows)]
	}
	for i, r := range f.rows {
		values := &f.values[r.sample]
		for feature, column := range f.columns {
			column[i] = values[feature]
		}
	}
}

func (f *fitter) grow() (tree Tree) {
	for i := range f.rows {
		f.rows[i].leaf = 0
	}
	for level := range Depth {
		best := float32(-1)
		for feature, column := range f.columns {
			if f.random.Float32() > f.FeatureShare {
				continue
			}
			if threshold, gain := f.bestSplit(column, 1<<level); gain > best {
				best = gain
				tree.Features[level] = uint8(feature)
				tree.Thresholds[level] = threshold
			}
		}
		for i, value := range f.columns[tree.Features[level]] {
			if value > tree.Thresholds[level] {
				f.rows[i].leaf |= 1 << level
			}
		}
	}
	var sums [1 << Depth]Derivatives
	for _, r := range f.rows {
		sums[r.leaf].add(r.Derivatives)
	}
	for leaf, m := range sums {
		step := -f.LearningRate * Unit * m.Gradient / (m.Hessian + f.L2)
		tree.Leaves[leaf] = int8(math.Round(float64(min(max(step, math.MinInt8), math.MaxInt8))))
	}
	return tree
}

// bestSplit returns the threshold of one feature that lowers the loss most when it splits every leaf.
func (f *fitter) bestSplit(column []uint8, leaves int) (threshold uint8, gain float32) {
	var histograms [1 << (Depth - 1)][MaxValue + 1]Derivatives
	for i, value := range column {
		r := &f.rows[i]
		histograms[int(r.leaf)%len(histograms)][value%(MaxValue+1)].add(r.Derivatives)
	}
	worth := func(m Derivatives) float32 { return m.Gradient * m.Gradient / (m.Hessian + f.L2) }
	var gains [MaxValue + 1]float32
	for leaf := range leaves {
		var all, below Derivatives
		for _, m := range &histograms[leaf] {
			all.add(m)
		}
		for value, m := range &histograms[leaf] {
			below.add(m)
			gains[value] += worth(below) + worth(Derivatives{all.Gradient - below.Gradient, all.Hessian - below.Hessian})
		}
	}
	gain = slices.Max(gains[:])
	return uint8(max(0, slices.Index(gains[:], gain))), gain
}
