package peer

import (
	"fmt"
	"io"
	"os"
	"testing"

	"mrx/internal/storage"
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
	var files []storage.File
	if _, err := disk.list(pattern, false, nil, func(some []storage.File) error { files = some; return nil }); err != nil {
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

func TestAListingComesInSmallBatches(t *testing.T) {
	const files = 1024
	dir := t.TempDir()
	for i := range files {
		if err := os.WriteFile(fmt.Sprintf("%s/%04d", dir, i), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	next := 0
	_, err := WholeDisk().list(dir, false, nil, func(batch []storage.File) error {
		if len(batch) == 0 || len(batch) == files {
			t.Errorf("a batch has %d files", len(batch))
		}
		for _, file := range batch {
			if want := fmt.Sprintf("%s/%04d", dir, next); file.Name != want {
				return fmt.Errorf("%s came in place of %s", file.Name, want)
			}
			next++
		}
		return nil
	})
	if err != nil || next != files {
		t.Errorf("after %d files: %v", next, err)
	}
}
