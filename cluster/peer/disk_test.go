package peer

import (
	"io"
	"os"
	"testing"
)

func TestDotsAfterALinkLeadAboveItsTarget(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	for _, err := range []error{
		os.MkdirAll(dir+"/real/sub", 0o777), os.Symlink("real/sub", dir+"/ls"),
		os.WriteFile(dir+"/a", []byte("wrong"), 0o666), os.WriteFile(dir+"/real/a", []byte("right"), 0o666),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ root, pattern string }{
		{"", "~/ls/../a"}, {dir + "/ls/..", "a"}, {dir, "ls/../a"}, {dir, "ls/../a*"}, {dir, dir + "/ls/../a"},
	} {
		if text, err := readListed(c.root, c.pattern); text != "right" {
			t.Errorf("%s with --root %q gave %q, %v", c.pattern, c.root, text, err)
		}
	}
	if text, err := readListed(dir+"/real/sub", dir+"/ls/../a"); err == nil {
		t.Errorf("%q was read from outside the root", text)
	}
}

func readListed(root, pattern string) (_ string, err error) {
	disk := WholeDisk()
	if root != "" {
		if disk, err = RootedDisk(root); err != nil {
			return "", err
		}
	}
	files, err := disk.list(pattern, func(string) {})
	if err != nil {
		return "", err
	}
	opened, err := disk.openOwn(files[0])
	if err != nil {
		return "", err
	}
	defer opened.Close()
	text, err := io.ReadAll(opened)
	return string(text), err
}
