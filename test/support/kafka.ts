import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Admin } from 'kafkajs';
import type { KafkaSettings } from '../../services/log/index.js';
import { kafkaClient, withAdmin } from '../../services/log/kafka/client.js';
import { freePorts, until } from './waiting.js';

const VERSION = '4.1.0';
const JARS = join(homedir(), '.cache', 'cluster-twin', `kafka-${VERSION}`);
const POM = `<project><modelVersion>4.0.0</modelVersion>
<groupId>cluster-twin</groupId><artifactId>test-broker</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${VERSION}</version>
</dependency></dependencies></project>`;
const JAVA = ['-Xmx384m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-cp', `${JARS}/*`];

export const KAFKA_USER = { username: 'twin', password: 'correct-horse' };

async function run(program: string, args: string[], cwd: string) {
  try {
    await promisify(execFile)(program, args, { cwd });
  } catch (error: any) {
    if (error.code !== 'ENOENT') throw new Error(`${error.message}\n${error.stdout}`);
    throw new Error(`${program} is missing. Install it with: apt-get install maven default-jdk-headless openssl`);
  }
}

/** Test files that run side by side must not race for this, so `.ci/run` calls it first. */
export async function fetchJars() {
  if (existsSync(JARS)) return;
  const partial = `${JARS}.${process.pid}`;
  mkdirSync(partial, { recursive: true });
  writeFileSync(join(partial, 'pom.xml'), POM);
  await run('mvn', ['-q', '-B', 'dependency:copy-dependencies', `-DoutputDirectory=${partial}`], partial);
  if (existsSync(JARS)) rmSync(partial, { recursive: true });
  else renameSync(partial, JARS);
}

/** Apache Kafka in KRaft mode on loopback: one listener in plain text, one with TLS and SASL, one with mutual TLS. */
export class Broker {
  readonly address: string;
  readonly saslAddress: string;
  readonly mutualTlsAddress: string;
  /** Self-signed, so it is the authority, and serves as a client's certificate too. */
  readonly certificatePath: string;
  readonly keyPath: string;
  private child?: ChildProcess;
  private readonly killAtExit = () => this.child?.kill('SIGKILL');

  private constructor(
    readonly dir: string,
    /** From 1. */
    readonly id: number,
    /** The four of each node of its cluster. */
    private readonly allPorts: number[][],
  ) {
    const ports = allPorts[id - 1]!;
    [this.address, this.saslAddress, this.mutualTlsAddress] = ports.map((port) => `127.0.0.1:${port}`) as any;
    this.certificatePath = join(dir, 'certificate.pem');
    this.keyPath = join(dir, 'key.pem');
    process.on('exit', this.killAtExit);
  }

  static async start() {
    return (await Broker.startCluster(1))[0]!;
  }

  /** Each node is a controller too, and holds a replica of every topic. */
  static async startCluster(count: number) {
    await fetchJars();
    const free = await freePorts(4 * count);
    const ports = Array.from({ length: count }, () => free.splice(0, 4));
    const brokers = ports.map((_, index) => new Broker(mkdtempSync(join(tmpdir(), 'twin-kafka-')), index + 1, ports));
    const clusterId = randomBytes(16).toString('base64url');
    await Promise.all(brokers.map((broker) => broker.format(clusterId)));
    await Promise.all(brokers.map((broker) => broker.restart()));
    return brokers;
  }

  settings(more: Partial<KafkaSettings> = {}): KafkaSettings {
    return { brokers: [this.address], topicPrefix: 'cluster-twin.', ...more };
  }

  admin<Result>(work: (admin: Admin) => Promise<Result>) {
    return withAdmin(kafkaClient(this.settings()), work);
  }

  async restart() {
    const output = join(this.dir, 'output.log');
    const file = openSync(output, 'a');
    const child = spawn('java', [...JAVA, 'kafka.Kafka', 'server.properties'], {
      cwd: this.dir,
      stdio: ['ignore', file, file],
    });
    this.child = child;
    await until(
      'Kafka to start',
      () => {
        if (child.exitCode !== null) throw new Error(`Kafka stopped:\n${readFileSync(output, 'utf8')}`);
        return this.admin(async (admin) => (await admin.describeCluster()).brokers.length > 0).catch(() => false);
      },
      300_000,
    );
  }

  async kill() {
    const { child } = this;
    this.child = undefined;
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  async stop() {
    await this.kill();
    process.off('exit', this.killAtExit);
    rmSync(this.dir, { recursive: true, force: true });
  }

  private async format(clusterId: string) {
    const { dir } = this;
    const subject = ['-subj', '/CN=kafka', '-addext', 'subjectAltName=IP:127.0.0.1'];
    const files = ['-keyout', this.keyPath, '-out', this.certificatePath];
    await run('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2', ...subject, ...files], dir);
    writeFileSync(join(dir, 'keystore.pem'), `${readFileSync(this.keyPath)}${readFileSync(this.certificatePath)}`);
    writeFileSync(join(dir, 'server.properties'), this.properties());
    const { username, password } = KAFKA_USER;
    const users = ['256', '512'].flatMap((bits) => [
      '--add-scram',
      `SCRAM-SHA-${bits}=[name=${username},password=${password}]`,
    ]);
    const id = `--cluster-id=${clusterId}`;
    await run('java', [...JAVA, 'kafka.tools.StorageTool', 'format', id, '-c', 'server.properties', ...users], dir);
  }

  private properties() {
    const controllers = this.allPorts.map((ports) => `127.0.0.1:${ports[3]}`);
    const controller = controllers[this.id - 1];
    const majority = (controllers.length >> 1) + 1;
    const listeners = `PLAINTEXT://${this.address},SASL_SSL://${this.saslAddress},SSL://${this.mutualTlsAddress}`;
    const security = 'org.apache.kafka.common.security';
    const scram = `${security}.scram.ScramLoginModule required;`;
    return Object.entries({
      'process.roles': 'broker,controller',
      'node.id': this.id,
      'controller.quorum.voters': controllers.map((address, index) => `${index + 1}@${address}`).join(),
      'controller.listener.names': 'CONTROLLER',
      listeners: `${listeners},CONTROLLER://${controller}`,
      'advertised.listeners': listeners,
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,CONTROLLER:PLAINTEXT',
      'log.dirs': join(this.dir, 'data'),
      'log.cleaner.dedupe.buffer.size': 2 * 1024 ** 2,
      'auto.create.topics.enable': false,
      'broker.session.timeout.ms': 6000,
      'broker.heartbeat.interval.ms': 500,
      'default.replication.factor': controllers.length,
      'min.insync.replicas': majority,
      'transaction.state.log.replication.factor': controllers.length,
      'transaction.state.log.min.isr': majority,
      'transaction.state.log.num.partitions': 1,
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': 'keystore.pem',
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': this.certificatePath,
      'listener.name.ssl.ssl.client.auth': 'required',
      'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
      'listener.name.sasl_ssl.plain.sasl.jaas.config': `${security}.plain.PlainLoginModule required user_${KAFKA_USER.username}="${KAFKA_USER.password}";`,
      'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': scram,
      'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': scram,
    })
      .map(([name, value]) => `${name}=${value}\n`)
      .join('');
  }
}
