//go:build !amd64 || purego

package jsonl

func plainRun(s []byte) int { return plainRunGo(s) }
