//go:build !purego

package jsonl

import "golang.org/x/sys/cpu"

const vectorBytes = 32

// plainRun is [plainRunGo], with vector instructions where they pay.
func plainRun(s []byte) int {
	if len(s) < vectorBytes || !cpu.X86.HasAVX2 {
		return plainRunGo(s)
	}
	return plainRunAVX2(s)
}

// plainRunAVX2 needs at least vectorBytes.
//
//go:noescape
func plainRunAVX2(s []byte) int
