package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

// Main makes the program a command that runs the stages as a job, with the
// refinedweb command's flags for inputs, output, resources and Slurm. It exits
// with status 0 when done, 1 on failure, and 2 on bad usage.
func Main(stages ...refinedweb.Stage) {
	c := Command{Stages: stages}
	flags := pflag.NewFlagSet(os.Args[0], pflag.ExitOnError)
	flags.Usage = func() {
		fmt.Printf("Usage: %s -o OUT [flags] INPUT...\n%s", os.Args[0], cli.PlainSwitches(flags.FlagUsages()))
	}
	c.AddFlags(flags)
	_ = flags.Parse(os.Args[1:]) // it exits on an error
	c.Inputs = flags.Args()
	cli.Exit(c.Run(context.Background()))
}

// A Command is a job with a command line. It is [Main] in parts, for a program
// with flags of its own.
type Command struct {
	Job
	// Summary, if set, returns more lines for the end of the summary.
	Summary func(*Report) string

	slurm                  Slurm
	onSlurm, phases, quiet bool
	task                   string
}

// Run does what the flags ask for. It shows progress on standard error and a
// summary on standard output, stops on an interrupt, SIGTERM or SIGHUP, and sets
// the process's cores and garbage collector to fit the job.
func (c *Command) Run(ctx context.Context) error {
	if err := c.checkUsage(); err != nil {
		return cli.Usage(err)
	}
	ctx, stop := cli.UntilSignal(ctx)
	defer stop()
	cli.Tune(c.Workers, c.Memory)
	screen := cli.NewProgress(os.Stderr)
	defer screen.Clear()

	j := c.Job
	j.Log = screen.Logger()
	if !c.quiet {
		j.Started = func(plan *Plan) { printPlan(os.Stderr, plan) }
		j.Progress = screen.Show
	}
	switch {
	case c.task != "":
		return advise(runNamedTask(ctx, &j, c.task))
	case c.phases:
		return printPhases(ctx, &j)
	case c.Output == "-":
		report, err := j.stream(ctx, os.Stdout)
		screen.Clear()
		if err == nil {
			j.printSummary(os.Stderr, report)
		}
		return advise(err)
	case c.onSlurm:
		self, err := os.Executable()
		if err != nil {
			return err
		}
		j.Slurm = &c.slurm
		j.Slurm.Command = append([]string{self}, os.Args[1:]...)
	}
	report, err := j.Run(ctx)
	screen.Clear()
	if report != nil {
		j.printSummary(os.Stdout, report)
		if c.Summary != nil {
			fmt.Print("\n", display.Safe(c.Summary(report)))
		}
	} else if err == nil {
		fmt.Println("The job is with Slurm. The same command without --detach waits for it, and prints the summary.")
	}
	return advise(err)
}

func runNamedTask(ctx context.Context, j *Job, task string) error {
	name, number, _ := strings.Cut(task, ":")
	index, err := strconv.Atoi(number)
	if err != nil {
		return cli.Usage(fmt.Errorf("--task %s is not of the form PHASE:INDEX", task))
	}
	return j.RunTask(ctx, name, index)
}

func printPhases(ctx context.Context, j *Job) error {
	plan, err := j.Plan(ctx)
	if err != nil {
		return err
	}
	for _, phase := range plan.Phases {
		if _, err := fmt.Printf("%s\t%d\t%d\n", phase.Name, phase.Tasks, len(phase.Pending)); err != nil {
			return err
		}
	}
	if plan.Missing != nil {
		j.Log.Warn("Note: " + plan.Missing.Error())
	}
	return nil
}

// advise adds the flag that gets past an error.
func advise(err error) error {
	_, damaged := errors.AsType[*refinedweb.DamageError](err)
	protected := errors.Is(err, errProtected)
	switch {
	case protected && errors.Is(err, corpus.ErrNoText):
		return fmt.Errorf("%w\nFor a protected corpus alone, the flag is --against-text-field", err)
	case damaged && !protected:
		return fmt.Errorf("%w\nReplace the file and run the same command again, or add --skip-damaged to salvage its whole records", err)
	}
	return err
}
