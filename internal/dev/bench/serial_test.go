//go:build linux

package main

// How well would a job use 64 cores? Two cannot show it, so this benchmark plans
// a job for 64, runs its tasks one by one under the profiler, and sorts each
// sample by whether a pool of workers took it. All else in a task is serial.
// Tasks run side by side, so a phase can end no sooner than its slowest task's
// serial work, nor than its CPU time over the cores. The prediction takes the
// longer of the two; it leaves out memory bandwidth, disks and locks.

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/mdr"
)

const manyCores = 64

// pooled matches the stack of a goroutine that is one of many.
var pooled = regexp.MustCompile(strings.Join([]string{
	`ordered\.\(\*pool\[.*\]\)\.serve`,
	`blockzip\.\(\*block\)\.compress`,
	`unpack\.\(\*batch\)\.inflate`,
	`runtime\.gcAssistAlloc`,
}, "|"))

var sampleHead = regexp.MustCompile(`(?m)^ +task: +(\S+):(\d+)\n +([\d.]+\w+) `)

// A phaseCost is the CPU time of a phase, and the serial part of each task's.
type phaseCost struct {
	cpu    time.Duration
	serial []time.Duration
}

// profileTasks runs a job, and returns its phases and their costs by name.
func profileTasks(b *testing.B, j job.Job) ([]job.Phase, map[string]*phaseCost) {
	j.Output = filepath.Join(b.TempDir(), "out")
	j.Workers = manyCores
	plan, err := j.Plan(b.Context())
	must(b, err)
	profile, err := os.Create(filepath.Join(b.TempDir(), "cpu"))
	must(b, err)
	defer profile.Close()
	must(b, pprof.StartCPUProfile(profile))
	costs := map[string]*phaseCost{}
	j.Workers = 4
	for _, phase := range plan.Phases {
		costs[phase.Name] = &phaseCost{serial: make([]time.Duration, phase.Tasks)}
		for task := range phase.Tasks {
			pprof.Do(b.Context(), pprof.Labels("task", fmt.Sprint(phase.Name, ":", task)), func(ctx context.Context) {
				must(b, j.RunTask(ctx, phase.Name, task))
			})
		}
	}
	pprof.StopCPUProfile()
	must(b, os.RemoveAll(j.Output))

	traces, err := exec.Command("go", "tool", "pprof", "-traces", profile.Name()).Output()
	must(b, err)
	for trace := range strings.SplitSeq(string(traces), "-----------+") {
		head := sampleHead.FindStringSubmatch(trace)
		if head == nil { // the garbage collector, which uses all cores
			continue
		}
		var task int
		_, _ = fmt.Sscan(head[2], &task)
		spent, err := time.ParseDuration(head[3])
		must(b, err)
		costs[head[1]].cpu += spent
		if !pooled.MatchString(trace) {
			costs[head[1]].serial[task] += spent
		}
	}
	return plan.Phases, costs
}

func reportSerialShare(b *testing.B, j job.Job) {
	for b.Loop() {
		phases, costs := profileTasks(b, j)
		var cpu, serial, predicted time.Duration
		for _, phase := range phases {
			cost := costs[phase.Name]
			slowest := slices.Max(append(cost.serial, 0))
			cpu += cost.cpu
			serial += slowest
			predicted += max(slowest, cost.cpu/manyCores)
			fmt.Printf("%-16s %4d tasks %7.2f s of CPU, %5.2f s serial in the slowest task\n", phase.Name, phase.Tasks, cost.cpu.Seconds(), slowest.Seconds())
		}
		b.ReportMetric(100*serial.Seconds()/cpu.Seconds(), "%-serial")
		b.ReportMetric(cpu.Seconds()/predicted.Seconds(), "x-predicted")
	}
}

func BenchmarkSerialShare(b *testing.B) {
	dedup := mdr.Default()
	dedup.Only("minhash", "exact")
	manuals := texts(b, crawl(b))
	textBytes := 10 * len(strings.Join(manuals, ""))
	for _, files := range []int{1, 256} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			b.Run("dedup", func(b *testing.B) {
				input := writeTexts(b, mixture(manuals, textBytes), textBytes/files+1, corpus.JSONL)
				reportSerialShare(b, job.Job{Stages: stagesOf(b, dedup), Inputs: []string{input}})
			})
			b.Run("run", func(b *testing.B) {
				input := writePages(b, documents(b, crawl(b)), files)
				reportSerialShare(b, job.Job{Stages: stagesOf(b, mdr.Default()), Inputs: []string{input}})
			})
		})
	}
}

func stagesOf(b *testing.B, config mdr.Config) []refinedweb.Stage {
	recipe, err := config.Load()
	must(b, err)
	return recipe.Stages
}
