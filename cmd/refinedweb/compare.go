package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/job/compare"
)

func init() { addVerb(70, compareCommand) }

func compareCommand() *cobra.Command {
	config := compare.Default()
	var page string
	cmd := &cobra.Command{
		Use:   "compare [-o PAGE] [flags] OUT1 OUT2",
		Short: "Set two runs side by side: settings, funnels, and what only one kept",
		Example: `  refinedweb compare out strict
  refinedweb compare -o compare.html out strict`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runCompare(cmd.Context(), config, args, page)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&page, "output", "o", "", "also write the comparison as an HTML page to this `file`")
	flags.IntVar(&config.Samples, "samples", config.Samples, "documents on the page for each kind of difference; with 0, no shard is read")
	flags.IntVar(&config.Workers, "workers", config.Workers, "cores to use (default: all that are allowed)")
	return cmd
}

func runCompare(ctx context.Context, config compare.Config, outputs []string, page string) error {
	if err := config.Validate(); err != nil {
		return cli.Usage(err)
	}
	if err := checkPage(page, outputs); err != nil {
		return cli.Usage(err)
	}
	ctx, stop := cli.UntilSignal(ctx) // so that the scratch files are removed
	defer stop()
	progress := cli.NewProgress(os.Stderr)
	config.Progress = progress.Show
	comparison, err := config.Compare(ctx, outputs[0], outputs[1])
	progress.Clear()
	if err != nil {
		return err
	}
	if page == "" {
		_, err = fmt.Printf("%s\nFor a page with more samples, add -o compare.html.\n", comparison)
		return err
	}
	html, err := comparison.HTML()
	if err != nil {
		return err
	}
	if err := atomicfile.Write(page, html); err != nil {
		return err
	}
	_, err = fmt.Printf("%s\nPage: %s\n", comparison, page)
	return err
}

// checkPage refuses a place for the page that is a folder, or is inside one of the jobs.
func checkPage(page string, outputs []string) error {
	if page == "" {
		return nil
	}
	if info, err := os.Stat(page); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder: name the page's file, such as compare.html", page)
	}
	path, err := filepath.Abs(page)
	if err != nil {
		return err
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(folder, filepath.Base(path))
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		for _, output := range outputs {
			if isSameFile(path, output) {
				return fmt.Errorf("the page %s would change the job in %s: write it elsewhere", page, output)
			}
		}
	}
	return nil
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
