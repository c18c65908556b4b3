// Package machine finds how many cores, and how much memory and disk, a run may use.
package machine

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Workers returns the cores that the machine, cgroup and Slurm allocation allow.
func Workers() int {
	workers := runtime.GOMAXPROCS(0)
	if allotted := number(os.Getenv("SLURM_CPUS_PER_TASK")); allotted > 0 {
		workers = min(workers, int(allotted))
	}
	if quota := cores(); quota > 0 {
		workers = min(workers, quota)
	}
	return workers
}

var cores = sync.OnceValue(func() int { return cgroupCores(os.DirFS("/")) })

// Memory returns a default budget: half of what the machine, cgroup and Slurm
// allocation allow, and no more than helps. It is 1 GiB where none of them says.
var Memory = sync.OnceValue(func() int64 {
	const enoughPerWorker = 1 << 30
	root := os.DirFS("/")
	limit := least(
		number(find(root, "proc/meminfo", `MemTotal:\s*(\d+)`))<<10,
		cgroupMemory(root),
		number(os.Getenv("SLURM_MEM_PER_NODE"))<<20,
		number(os.Getenv("SLURM_MEM_PER_CPU"))<<20*int64(Workers()),
	)
	if limit == 0 {
		return enoughPerWorker
	}
	return min(limit/2, int64(Workers())*enoughPerWorker)
})

// cgroupMemory returns the least limit in bytes of the process's cgroups, or 0.
func cgroupMemory(root fs.FS) (limit int64) {
	for _, group := range cgroups(root, "") {
		limit = least(limit, value(root, group, "memory.max"))
	}
	for _, group := range cgroups(root, "memory") {
		limit = least(limit, value(root, group, "memory.limit_in_bytes"))
	}
	return limit
}

// cgroupCores returns the least CPU quota of the process's cgroups, rounded up,
// or 0. The runtime heeds only that of the innermost.
func cgroupCores(root fs.FS) int {
	var limit int64
	heed := func(quota, period int64) {
		if quota > 0 && period > 0 {
			limit = least(limit, (quota+period-1)/period)
		}
	}
	for _, group := range cgroups(root, "") {
		file := path.Join(group, "cpu.max")
		heed(number(find(root, file, `^(\d+) `)), number(find(root, file, ` (\d+)`)))
	}
	for _, group := range cgroups(root, "cpu") {
		heed(value(root, group, "cpu.cfs_quota_us"), value(root, group, "cpu.cfs_period_us"))
	}
	return int(limit)
}

// cgroups returns the folders of the process's cgroup and of all around it: for
// a controller of version 1, or for "" those of version 2.
func cgroups(root fs.FS, controller string) (folders []string) {
	text, _ := fs.ReadFile(root, "proc/self/cgroup") // absent on other systems
	for line := range strings.Lines(string(text)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // number, controllers, path
		if len(fields) < 3 || !slices.Contains(strings.Split(fields[1], ","), controller) {
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			folders = append(folders, path.Join("sys/fs/cgroup", controller, group))
			if group == "/" {
				break
			}
		}
	}
	return folders
}

func value(root fs.FS, folder, file string) int64 {
	text, _ := fs.ReadFile(root, path.Join(folder, file))
	return number(string(text))
}

// find returns the pattern's first group in a file, or "".
func find(root fs.FS, file, pattern string) string {
	text, _ := fs.ReadFile(root, file)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// number returns 0, which stands for no limit, for what is no number.
func number(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n
}

// least returns the least of the limits that are set, or 0.
func least(limits ...int64) int64 {
	limits = slices.DeleteFunc(limits, func(limit int64) bool { return limit <= 0 })
	if len(limits) == 0 {
		return 0
	}
	return slices.Min(limits)
}
