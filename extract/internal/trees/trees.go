// Package trees fits and evaluates gradient-boosted oblivious decision trees,
// for a choice between two classes.
//
// An oblivious tree, as in CatBoost, makes the same test at every node of a
// level. The answers to its tests are the bits of a leaf's number, so it is
// evaluated without a branch, and for many samples at once. Features, leaves and
// scores are small integers, so every machine gets the same scores.
package trees

import "encoding/binary"

const (
	// Depth is how many tests a tree makes.
	Depth = 5

	// MaxValue is the highest value of a feature.
	MaxValue = 63

	// MaxFeatures is how many features a sample can have.
	MaxFeatures = 128

	// Lanes is how many samples a [Block] holds.
	Lanes = 32

	// Unit is the score that multiplies the odds by e. A score of 0 is even odds.
	Unit = 256
)

// A Block holds the features of some samples, feature by feature.
type Block [MaxFeatures][Lanes]uint8

// Scores are the log-odds of the samples of a [Block], in [Unit]s.
type Scores [Lanes]int16

// A Tree sets bit k of a leaf's number if the value of Features[k] is above Thresholds[k].
type Tree struct {
	Features   [Depth]uint8 // each below MaxFeatures
	Thresholds [Depth]uint8 // each at most MaxValue
	Leaves     [1 << Depth]int8
}

// An Ensemble scores a sample by the sum of the leaves that it reaches.
type Ensemble []Tree

// Score scores the samples of a block.
func (e Ensemble) Score(block *Block, scores *Scores) { score(e, block, scores) }

// scorePortable makes each test for eight samples at once, in the bytes of a word.
func scorePortable(e Ensemble, block *Block, scores *Scores) {
	const (
		ones  = 0x0101010101010101
		carry = (MaxValue + 1) * ones
	)
	*scores = Scores{}
	for i := range e {
		tree := &e[i]
		for lane := 0; lane < Lanes; lane += 8 {
			var leaves uint64
			for k := Depth - 1; k >= 0; k-- {
				values := binary.LittleEndian.Uint64(block[tree.Features[k]%MaxFeatures][lane:])
				above := (values + uint64(MaxValue-tree.Thresholds[k])*ones) & carry
				leaves = 2*leaves + above/(MaxValue+1)
			}
			for k := range 8 {
				scores[lane+k] += int16(tree.Leaves[leaves%(1<<Depth)])
				leaves >>= 8
			}
		}
	}
}
