package main

import (
	"maps"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func TestExportOnSlurm(t *testing.T) {
	testkit.StartSlurm(t, 100)
	args, want := mixArgs(t)
	output, _ := runJob(t, append(args, "--slurm", "--slurm-memory=500M")...)
	if !maps.Equal(dataOf(t, output), want) {
		t.Error("the files differ from those of a local run")
	}
}
