// Runs SystemDS, which build.sh has unpacked in SYSTEMDS_HOME.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Its times are its own figures, without the JVM's start. */
export function runSystemDS(source, { fused = false } = {}) {
  const [home, folder] = [process.env.SYSTEMDS_HOME, mkdtempSync(join(tmpdir(), "systemds-"))];
  writeFileSync(join(folder, "main.dml"), source);
  writeFileSync(join(folder, "config.xml"), `<root><sysds.codegen.enabled>${fused}</sysds.codegen.enabled></root>`);
  const java = ["-Xmx6g", "--add-modules", "jdk.incubator.vector", "-cp", `${home}/SystemDS.jar:${home}/lib/*`];
  const script = [
    "org.apache.sysds.api.DMLScript",
    "-exec",
    "singlenode",
    "-config",
    "config.xml",
    "-stats",
    "-f",
    "main.dml",
  ];
  const text = execFileSync("java", [...java, ...script], {
    cwd: folder,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "ignore"],
  });
  rmSync(folder, { recursive: true });
  const [stdout, statistics = ""] = text.replace(/^\d\d\/\d\d\/\d\d .*\n/gm, "").split("SystemDS Statistics:");
  const figure = (name) => Number(new RegExp(`Total ${name} time:\\s+([\\d.]+)`).exec(statistics)?.[1]);
  return { stdout, seconds: figure("execution"), compileSeconds: figure("compilation") };
}
