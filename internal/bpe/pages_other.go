//go:build !linux

package bpe

func adviseHugePages([]byte) {}
