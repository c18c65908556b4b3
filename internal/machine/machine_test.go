package machine

import (
	"testing"
	"testing/fstest"
)

func TestTheTightestOfNestedCgroupsCounts(t *testing.T) {
	for name, c := range map[string]struct {
		files  map[string]string
		memory int64
		cores  int
	}{
		"none": {},
		"version 1": {map[string]string{
			"proc/self/cgroup":                                          "5:cpu,cpuacct:/slurm/job\n4:memory:/slurm/job/step\n0::/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":                "9223372036854771712\n",
			"sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes":      "500000000\n",
			"sys/fs/cgroup/memory/slurm/job/step/memory.limit_in_bytes": "900000000\n",
			"sys/fs/cgroup/memory/other/memory.limit_in_bytes":          "1000\n",
			"sys/fs/cgroup/cpu/slurm/cpu.cfs_quota_us":                  "250000\n",
			"sys/fs/cgroup/cpu/slurm/cpu.cfs_period_us":                 "100000\n",
			"sys/fs/cgroup/cpu/slurm/job/cpu.cfs_quota_us":              "-1\n",
			"sys/fs/cgroup/cpu/slurm/job/cpu.cfs_period_us":             "100000\n",
		}, 500_000_000, 3},
		"version 1 in a container": {map[string]string{
			"proc/self/cgroup":                           "4:memory:/docker/abc\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "700000000\n",
		}, 700_000_000, 0},
		"version 2": {map[string]string{
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/memory.max":   "300000000\n",
			"sys/fs/cgroup/a/b/memory.max": "max\n",
			"sys/fs/cgroup/a/cpu.max":      "400000 100000\n",
			"sys/fs/cgroup/a/b/cpu.max":    "max 100000\n",
		}, 300_000_000, 4},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if memory, cores := cgroupMemory(root), cgroupCores(root); memory != c.memory || cores != c.cores {
			t.Errorf("%s: got %d bytes and %d cores", name, memory, cores)
		}
	}
}
