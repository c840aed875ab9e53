import { describeWith } from "./programs.js";
import { NAMESPACES } from "./slurm-cluster.js";

export { type Cluster, startSlurm } from "./slurm-cluster.js";

export const describeWithSlurm = () =>
  describeWith(
    ["unshare", ...NAMESPACES, "slurmctld", "-V"],
    "sudo apt-get install slurmctld slurmd slurm-client munge iproute2, and run the tests as root",
  );
