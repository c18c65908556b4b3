package job

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"strconv"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/internal/notice"
)

// Main makes the program a command that runs the stages as a job, with the
// refinedweb command's flags for inputs, output, resources and Slurm. It exits
// with status 0 when done, 1 on failure, and 2 on bad usage.
func Main(stages ...refinedweb.Stage) {
	c := Command{Job: Job{Stages: stages}}
	flags := pflag.NewFlagSet(os.Args[0], pflag.ExitOnError)
	flags.Usage = func() { fmt.Printf("Usage: %s -o OUT [flags] INPUT...\n%s", os.Args[0], flags.FlagUsages()) }
	c.AddFlags(flags)
	_ = flags.Parse(os.Args[1:]) // it exits on an error
	c.Inputs = flags.Args()
	cli.Exit(c.Run(context.Background()))
}

// A Command is a job with a command line. It is [Main] in parts, for a program
// with flags of its own.
type Command struct {
	Job

	slurm                  Slurm
	onSlurm, phases, quiet bool
	task                   string
}

// AddFlags defines the flags that fill in the job. Inputs and stages are left
// to the caller.
func (c *Command) AddFlags(flags *pflag.FlagSet) {
	if c.Read == (corpus.Config{}) {
		c.Read = corpus.Default()
	}
	if c.Remote == (remote.Config{}) {
		c.Remote = remote.Default()
	}
	flags.SortFlags = false
	flags.StringVarP(&c.Output, "output", "o", c.Output, "the output `folder`, or - to stream JSON Lines")
	flags.StringVar((*string)(&c.Format), "format", string(c.Format), "the shards' `format`: jsonl, jsonl.gz, jsonl.zst or parquet (default: the input's)")
	flags.StringVar(&c.Read.TextField, "text-field", c.Read.TextField, "the `field` that holds the text (default: text, content or raw_content)")
	flags.StringVar(&c.Remote.BaseURL, "base-url", c.Remote.BaseURL, "the `URL` under which the files of a warc.paths.gz listing lie")
	flags.BoolVar(&c.Remote.S3Anonymous, "s3-anonymous", c.Remote.S3Anonymous, "read public S3 buckets without credentials")
	flags.IntVar(&c.Remote.Retries, "retries", c.Remote.Retries, "how often in a row to repeat a failing request")
	flags.StringArrayVar(&c.Against, "against", c.Against, "remove what repeats this protected `corpus` or saved index; repeatable")
	flags.StringVar(&c.AgainstTextField, "against-text-field", c.AgainstTextField, "the protected corpus's text `field`, if not the input's")
	flags.Var(textFlag{&c.Part}, "part", "take only part `I/N` of each dump's files, from 1")
	flags.StringArrayVar(&c.After, "after", c.After, "drop the URLs that the run in this `folder` kept; repeatable")
	flags.BoolVar(&c.Rejected, "rejected", c.Rejected, "keep all dropped documents under OUT/rejected")
	flags.BoolVar(&c.SkipDamaged, "skip-damaged", c.SkipDamaged, "salvage damaged files and list them, rather than fail")
	flags.IntVar(&c.Workers, "workers", c.Workers, "cores to use (default: all that are allowed)")
	flags.Var(textFlag{(*byteSize)(&c.Memory)}, "memory", "the memory `budget`, such as 256MiB (default: from the machine)")
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "print no progress")

	flags.BoolVar(&c.onSlurm, "slurm", false, "run on a Slurm cluster, and wait")
	flags.BoolVar(&c.slurm.Detach, "detach", false, "with --slurm: submit and return")
	flags.StringVar(&c.slurm.Partition, "slurm-partition", "", "the `partition` to run in")
	flags.StringVar(&c.slurm.Account, "slurm-account", "", "the `account` to charge")
	flags.StringVar(&c.slurm.Time, "slurm-time", "", "each task's `time` limit, such as 2:00:00")
	flags.IntVar(&c.slurm.CPUs, "slurm-cpus", 0, "each task's CPUs")
	flags.StringVar(&c.slurm.Memory, "slurm-memory", "", "each task's `memory`, such as 4G")
	flags.StringArrayVar(&c.slurm.Args, "slurm-arg", nil, "a further `argument` for sbatch; repeatable")
	flags.BoolVar(&c.phases, "phases", false, "plan the job, print each phase's name, tasks and tasks left, and stop")
	flags.StringVar(&c.task, "task", "", "run only the task `PHASE:INDEX` of a planned job")
}

// Run does what the flags ask for. It shows progress on standard error and a
// summary on standard output, stops on an interrupt or SIGTERM, and sets the
// process's cores and garbage collector to fit the job.
func (c *Command) Run(ctx context.Context) error {
	if err := c.checkUsage(); err != nil {
		return cli.Usage(err)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	// A closed pipe must be an error like any other, so that scratch files are removed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	cli.Tune(c.Workers, c.Memory)

	j := c.Job
	progress := cli.NewProgress(os.Stderr)
	defer progress.Clear()
	ctx = notice.With(ctx, progress.Say)
	if !c.quiet {
		j.Started, j.Progress = func(plan *Plan) { printPlan(os.Stderr, plan) }, progress.Show
	}
	switch {
	case c.task != "":
		name, number, _ := strings.Cut(c.task, ":")
		index, err := strconv.Atoi(number)
		if err != nil {
			return cli.Usage(fmt.Errorf("--task %s is not of the form PHASE:INDEX", c.task))
		}
		return j.RunTask(ctx, name, index)
	case c.phases:
		plan, err := j.Plan(ctx)
		for i := 0; err == nil && i < len(plan.Phases); i++ {
			_, err = fmt.Printf("%s\t%d\t%d\n", plan.Phases[i].Name, plan.Phases[i].Tasks, len(plan.Phases[i].Pending))
		}
		return err
	case c.Output == "-":
		report, err := j.stream(ctx, os.Stdout, os.Stderr)
		if progress.Clear(); err == nil {
			printSummary(os.Stderr, report, "")
		}
		return err
	case c.onSlurm:
		self, err := os.Executable()
		if err != nil {
			return err
		}
		j.Slurm, c.slurm.Command = &c.slurm, append([]string{self}, os.Args[1:]...)
	}
	report, err := j.Run(ctx)
	if progress.Clear(); report != nil {
		printSummary(os.Stdout, report, c.Output)
	} else if err == nil {
		fmt.Printf("The job is with Slurm. The same command without --detach waits for it, and prints the summary.\n")
	}
	return hint(err)
}

func (c *Command) checkUsage() error {
	switch {
	case c.Output == "":
		return errors.New("name the output with -o FOLDER, or -o - for standard output")
	case len(c.Inputs) == 0:
		return errors.New("name at least one input: a file, folder, glob, URL, or - for standard input")
	case c.Workers < 0:
		return errors.New("--workers must be at least 1")
	case !c.onSlurm && !reflect.DeepEqual(c.slurm, Slurm{}):
		return errors.New("--detach and the --slurm-* flags need --slurm")
	case c.Output == "-" && (c.onSlurm || c.phases || c.task != "" || c.Rejected || c.IndexOnly):
		return errors.New("--slurm, --phases, --task, --rejected and an index need an output folder, not -o -")
	case c.Format != "":
		return c.Format.Validate()
	}
	return nil
}

// hint adds the flag that gets past an error.
func hint(err error) error {
	switch protected := errors.Is(err, errProtected); {
	case protected && strings.Contains(err.Error(), "--text-field"):
		return fmt.Errorf("%w\nFor a protected corpus alone, the flag is --against-text-field", err)
	case !protected && errors.As(err, new(*refinedweb.DamageError)):
		return fmt.Errorf("%w\nReplace the file and run the same command again, or add --skip-damaged to salvage its whole records", err)
	}
	return err
}

func printPlan(w io.Writer, plan *Plan) {
	tasks := 0
	for _, phase := range plan.Phases {
		tasks += phase.Tasks
	}
	line := fmt.Sprintf("%s, %s", display.Plural(int64(plan.Inputs), "file"), display.Bytes(plan.InputBytes))
	if plan.Scratch > 0 {
		line += fmt.Sprintf("; scratch space about %s", display.Bytes(plan.Scratch))
	}
	if left := plan.pending(); left == 0 {
		line = "The job is finished already."
	} else if left < tasks {
		line += fmt.Sprintf("; resuming with %d of %d tasks left", left, tasks)
	}
	_, _ = fmt.Fprintln(w, line)
}

// A textFlag is a flag whose value reads and writes itself as text.
type textFlag struct {
	value interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}
}

func (f textFlag) Set(text string) error { return f.value.UnmarshalText([]byte(text)) }
func (f textFlag) Type() string          { return "text" }

func (f textFlag) String() string {
	text, _ := f.value.MarshalText()
	return string(text)
}

type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if *b = byteSize(n); err != nil || *b < 1<<10 {
		return errors.New("want a size with a unit, such as 256MiB or 8GB")
	}
	return nil
}

func (b *byteSize) MarshalText() ([]byte, error) {
	if *b == 0 {
		return nil, nil
	}
	return []byte(humanize.IBytes(uint64(*b))), nil
}
