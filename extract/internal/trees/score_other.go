//go:build purego || !(amd64 || arm64)

package trees

func score(e Ensemble, block *Block, scores *Scores) { scorePortable(e, block, scores) }
