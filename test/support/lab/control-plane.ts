import { type ChildProcess, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeKubeconfig } from '../kubeconfig.js';
import { freePorts, until } from '../waiting.js';
import { Admin, type Endpoint } from './admin.js';
import { kubernetesProgram } from './programs.js';

export interface ControlPlaneOptions {
  readonly apiServerFlags?: readonly string[];
  /** `false` leaves the component out. */
  readonly schedulerFlags?: readonly string[] | false;
  readonly controllerFlags?: readonly string[] | false;
  /** A KubeSchedulerProfile, in place of the default one. */
  readonly schedulerProfile?: object;
}

const flagsOf = (values: Record<string, string | number | boolean>) =>
  Object.entries(values).map(([name, value]) => `--${name}=${value}`);

/** etcd, the API server, the scheduler and the controller manager, on loopback, in a scratch folder. */
export class ControlPlane {
  readonly dir = mkdtempSync(join(tmpdir(), 'twin-lab-'));
  readonly kubeconfig = join(this.dir, 'kubeconfig');
  readonly caFile = join(this.dir, 'certs', 'apiserver.crt');
  private readonly signingKey = join(this.dir, 'signing.key');
  private readonly token = randomUUID();
  private readonly running = new Map<string, ChildProcess>();

  private constructor(
    private readonly options: ControlPlaneOptions,
    private readonly ports: { api: number; etcd: number; peer: number },
  ) {
    process.once('exit', this.halt);
  }

  static async start(options: ControlPlaneOptions): Promise<ControlPlane> {
    const [api, etcd, peer] = (await freePorts(3)) as [number, number, number];
    const plane = new ControlPlane(options, { api, etcd, peer });
    try {
      plane.writeCredentials();
      plane.startEtcd();
      await plane.startApiServer();
      plane.startControllers();
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  get server() {
    return `https://127.0.0.1:${this.ports.api}`;
  }

  get endpoint(): Endpoint {
    return { server: this.server, token: this.token, ca: readFileSync(this.caFile) };
  }

  killApiServer = () => this.kill('kube-apiserver');

  async startApiServer() {
    const flags = flagsOf({
      'etcd-servers': `http://127.0.0.1:${this.ports.etcd}`,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': this.ports.api,
      'endpoint-reconciler-type': 'none',
      'cert-dir': join(this.dir, 'certs'),
      'token-auth-file': join(this.dir, 'tokens.csv'),
      'authorization-mode': 'RBAC',
      'allow-privileged': true,
      'service-cluster-ip-range': '198.18.0.0/16',
      'service-account-issuer': 'https://lab.invalid',
      'service-account-key-file': this.signingKey,
      'service-account-signing-key-file': this.signingKey,
    });
    const child = this.launch('kube-apiserver', [...flags, ...(this.options.apiServerFlags ?? [])]);
    await until('the API server', () => {
      if (child.exitCode === null) return existsSync(this.caFile) && this.isReady();
      throw new Error(
        `kube-apiserver exited:\n${readFileSync(join(this.dir, 'kube-apiserver.log'), 'utf8').slice(-2000)}`,
      );
    });
  }

  /** From then on, only the test changes the cluster. */
  async stopControllers() {
    for (const name of ['kube-scheduler', 'kube-controller-manager']) await this.kill(name);
  }

  async stop() {
    await Promise.all([...this.running.keys()].map((name) => this.kill(name)));
    process.off('exit', this.halt);
    this.halt();
  }

  private readonly halt = () => {
    for (const child of this.running.values()) child.kill('SIGKILL');
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  };

  private async isReady() {
    const admin = new Admin(this.endpoint);
    const response = await admin.open('GET', '/readyz').catch(() => undefined);
    response?.destroy();
    admin.close();
    return response?.statusCode === 200;
  }

  private writeCredentials() {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(this.signingKey, privateKey.export({ type: 'sec1', format: 'pem' }));
    writeFileSync(join(this.dir, 'tokens.csv'), `${this.token},admin,admin,system:masters\n`);
    const cluster = { server: this.server, 'certificate-authority': this.caFile };
    writeKubeconfig(this.kubeconfig, 'lab', cluster, { token: this.token });
  }

  private startEtcd() {
    const [clients, peers] = [this.ports.etcd, this.ports.peer].map((port) => `http://127.0.0.1:${port}`);
    const flags = flagsOf({
      'data-dir': join(this.dir, 'etcd'),
      'listen-client-urls': clients!,
      'advertise-client-urls': clients!,
      'listen-peer-urls': peers!,
      'initial-advertise-peer-urls': peers!,
      'initial-cluster': `default=${peers}`,
    });
    this.launch('etcd', flags);
  }

  private startControllers() {
    const { schedulerFlags = [], controllerFlags = [], schedulerProfile } = this.options;
    const shared = flagsOf({
      kubeconfig: this.kubeconfig,
      'leader-elect': false,
      'secure-port': 0,
      'kube-api-qps': 500,
      'kube-api-burst': 1000,
    });
    if (schedulerFlags) {
      const profile = schedulerProfile ? [`--config=${this.writeSchedulerConfig(schedulerProfile)}`] : [];
      this.launch('kube-scheduler', [...shared, ...profile, ...schedulerFlags]);
    }
    if (controllerFlags) {
      const keys = flagsOf({ 'service-account-private-key-file': this.signingKey, 'root-ca-file': this.caFile });
      this.launch('kube-controller-manager', [...shared, ...keys, ...controllerFlags]);
    }
  }

  private writeSchedulerConfig(profile: object) {
    const path = join(this.dir, 'scheduler.json');
    const config = {
      apiVersion: 'kubescheduler.config.k8s.io/v1',
      kind: 'KubeSchedulerConfiguration',
      clientConnection: { kubeconfig: this.kubeconfig },
      profiles: [profile],
    };
    writeFileSync(path, JSON.stringify(config));
    return path;
  }

  private launch(name: string, flags: string[]) {
    const program = kubernetesProgram(name);
    const log = openSync(join(this.dir, `${name}.log`), 'a');
    const child = spawn(program, flags, { stdio: ['ignore', log, log] });
    closeSync(log);
    this.running.set(name, child);
    child.once('exit', () => this.running.delete(name));
    return child;
  }

  private async kill(name: string) {
    const child = this.running.get(name);
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }
}
