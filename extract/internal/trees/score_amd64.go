//go:build !purego

package trees

import "golang.org/x/sys/cpu"

func score(e Ensemble, block *Block, scores *Scores) {
	if cpu.X86.HasAVX2 {
		scoreAVX2(e, block, scores)
	} else {
		scorePortable(e, block, scores)
	}
}

//go:noescape
func scoreAVX2(e Ensemble, block *Block, scores *Scores)
