//go:build !purego

package trees

// score needs only NEON, which every arm64 has.
//
//go:noescape
func score(e Ensemble, block *Block, scores *Scores)
