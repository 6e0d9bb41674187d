package mrx;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.lib.NLineInputFormat;
import org.apache.hadoop.util.StringUtils;

/** Gives each line of the input to one mapper, on a host that the same line of INPUT.hosts lists. */
public class PlacedLines extends NLineInputFormat {
  @Override
  public InputSplit[] getSplits(JobConf job, int wanted) throws IOException {
    InputSplit[] splits = super.getSplits(job, wanted);
    Path path = getInputPaths(job)[0].suffix(".hosts");
    try (BufferedReader hosts = new BufferedReader(new InputStreamReader(path.getFileSystem(job).open(path), "UTF-8"))) {
      for (int i = 0; i < splits.length; i++) {
        FileSplit line = (FileSplit) splits[i];
        splits[i] = new FileSplit(line.getPath(), line.getStart(), line.getLength(), StringUtils.getTrimmedStrings(hosts.readLine()));
      }
    }
    return splits;
  }
}
