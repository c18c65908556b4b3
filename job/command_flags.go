package job

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
)

// AddFlags defines the flags that fill in the job. Inputs and stages are left
// to the caller.
func (c *Command) AddFlags(flags *pflag.FlagSet) {
	c.Read = cmp.Or(c.Read, corpus.Default())
	c.Remote = cmp.Or(c.Remote, remote.Default())
	var formats []string
	for _, format := range corpus.Formats() {
		formats = append(formats, string(format))
	}
	flags.SortFlags = false
	flags.StringVarP(&c.Output, "output", "o", c.Output, "the output `folder`, or - to stream JSON Lines")
	flags.StringVar((*string)(&c.Format), "format", string(c.Format), "the shards' `format`: "+strings.Join(formats, ", ")+" (default: the input's)")
	flags.StringVar(&c.SplitBy, "split-by", c.SplitBy, "write a folder for each value of this `field`, and deduplicate within each")
	flags.StringVar(&c.Read.TextField, "text-field", c.Read.TextField, "the `field` that holds the text (default: text, content or raw_content)")
	flags.StringVar(&c.Remote.BaseURL, "base-url", c.Remote.BaseURL, "the `URL` under which the files of a warc.paths.gz listing lie")
	flags.BoolVar(&c.Remote.S3Anonymous, "s3-anonymous", c.Remote.S3Anonymous, "read public S3 buckets without credentials")
	flags.IntVar(&c.Remote.Retries, "retries", c.Remote.Retries, "how often in a row to repeat a failing request")
	flags.IntVar(&c.Remote.MaxConnections, "max-connections", c.Remote.MaxConnections, "the most downloads at once (default: 10 from Common Crawl, else no limit)")
	flags.StringArrayVar(&c.Against, "against", c.Against, "remove what repeats this protected `corpus` or saved index; repeatable")
	flags.StringVar(&c.AgainstTextField, "against-text-field", c.AgainstTextField, "the protected corpus's text `field`, if not the input's")
	flags.TextVar(&c.Part, "part", c.Part, "take only part `I/N` of each dump's files, from 1")
	flags.StringArrayVar(&c.After, "after", c.After, "drop the URLs that the run in this `folder` kept; repeatable")
	flags.BoolVar(&c.Rejected, "rejected", c.Rejected, "keep all dropped documents under OUT/rejected")
	flags.BoolVar(&c.SkipDamaged, "skip-damaged", c.SkipDamaged, "salvage damaged files and list them, rather than fail")
	flags.BoolVar(&c.Redo, "redo", c.Redo, "let finished tasks run again, to remake lost files or after an upgrade")
	flags.IntVar(&c.Workers, "workers", c.Workers, "cores to use (default: all that are allowed)")
	flags.TextVar((*byteSize)(&c.Memory), "memory", (*byteSize)(&c.Memory), "the memory `budget`, such as 256MiB (default: from the machine)")
	flags.IntVar(&c.MaxTasks, "max-tasks", c.MaxTasks, "the most tasks that run at once, here or on a cluster")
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

func (c *Command) checkUsage() error {
	switch {
	case c.Output == "":
		return errors.New("name the output with -o FOLDER, or -o - for standard output")
	case len(c.Inputs) == 0:
		return errors.New("name at least one input: a file, folder, glob, URL, or - for standard input")
	case c.Workers < 0:
		return errors.New("--workers must be at least 1")
	case c.MaxTasks < 0:
		return errors.New("--max-tasks must be at least 1")
	case !c.onSlurm && !reflect.DeepEqual(c.slurm, Slurm{}):
		return errors.New("--detach and the --slurm-* flags need --slurm")
	case c.Output == "-" && c.needsFolder() != "":
		return fmt.Errorf("%s needs an output folder, not -o -", c.needsFolder())
	case c.Format != "":
		return c.Format.Validate()
	}
	return nil
}

// needsFolder names what has been asked for that a stream cannot give, if anything.
func (c *Command) needsFolder() string {
	switch {
	case c.onSlurm:
		return "--slurm"
	case c.phases:
		return "--phases"
	case c.task != "":
		return "--task"
	case c.Rejected:
		return "--rejected"
	case c.SplitBy != "":
		return "a split by " + c.SplitBy + " (--split-by, or the recipe's split_by)"
	case c.IndexOnly:
		return "an index"
	}
	return ""
}

type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size < 1<<10 || size > math.MaxInt64 {
		return errors.New("want a size with a unit, such as 256MiB or 8GB")
	}
	*b = byteSize(size)
	return nil
}

func (b *byteSize) MarshalText() ([]byte, error) {
	if *b == 0 {
		return nil, nil
	}
	return []byte(humanize.IBytes(uint64(*b))), nil
}
