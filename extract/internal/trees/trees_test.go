package trees

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomBlock(random *rand.Rand) (block Block) {
	for feature := range block {
		for lane := range Lanes {
			block[feature][lane] = uint8(random.IntN(MaxValue + 1))
		}
	}
	return block
}

func randomEnsemble(random *rand.Rand, size int) Ensemble {
	ensemble := make(Ensemble, size)
	for i := range ensemble {
		tree := &ensemble[i]
		for k := range Depth {
			tree.Features[k] = uint8(random.IntN(MaxFeatures))
			tree.Thresholds[k] = uint8(random.IntN(MaxValue + 1))
		}
		for leaf := range tree.Leaves {
			tree.Leaves[leaf] = int8(random.Int())
		}
	}
	return ensemble
}

func TestScoreAgreesWithWalkingEachTree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 2, 7, 300, 1000} {
		ensemble, block := randomEnsemble(random, size), randomBlock(random)
		var want Scores
		for _, tree := range ensemble {
			for lane := range Lanes {
				leaf := 0
				for k, feature := range tree.Features {
					if block[feature][lane] > tree.Thresholds[k] {
						leaf |= 1 << k
					}
				}
				want[lane] += int16(tree.Leaves[leaf])
			}
		}
		native, portable := Scores{1}, Scores{1}
		ensemble.Score(&block, &native)
		scorePortable(ensemble, &block, &portable)
		if native != want || portable != want {
			t.Errorf("%d trees:\nnative   %v\nportable %v\nwant     %v", size, native, portable, want)
		}
	}
}

// The rule is an exclusive or, which no sum of one-feature terms can express.
func TestFitLearnsProbabilities(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	truth := func(block *Block, lane int) float64 {
		if block[2][lane] > 15 != (block[5][lane] > 45) {
			return 0.9
		}
		return 0.2
	}
	var groups []Group
	for range 200 {
		block := randomBlock(random)
		logLoss := func(probabilities []float32, derivatives []Derivatives) {
			for lane, p := range probabilities {
				derivatives[lane] = Derivatives{Gradient: p - float32(truth(&block, lane)), Hessian: p * (1 - p)}
			}
		}
		groups = append(groups, Group{Size: 1 + random.IntN(Lanes), Blocks: []Block{block}, Loss: logLoss})
	}
	settings := Settings{Features: 8, Trees: 60, LearningRate: 0.2, L2: 1, RowsPerTree: 1000, GroupShare: 0.8, FeatureShare: 0.8}
	ensemble := Fit(groups, settings)
	if !slices.Equal(ensemble, Fit(groups, settings)) {
		t.Error("a second fit gave other trees")
	}
	unseen := randomBlock(random)
	var scores Scores
	ensemble.Score(&unseen, &scores)
	for lane, score := range scores {
		got := 1 / (1 + math.Exp(-float64(score)/Unit))
		if want := truth(&unseen, lane); math.Abs(got-want) > 0.05 {
			t.Errorf("lane %d has probability %.2f, want %.2f", lane, got, want)
		}
	}
}

func BenchmarkScore(b *testing.B) {
	random := rand.New(rand.NewPCG(5, 6))
	ensemble, block := randomEnsemble(random, 100), randomBlock(random)
	for name, score := range map[string]func(Ensemble, *Block, *Scores){"native": score, "portable": scorePortable} {
		b.Run(name, func(b *testing.B) {
			var scores Scores
			for b.Loop() {
				score(ensemble, &block, &scores)
			}
		})
	}
}
