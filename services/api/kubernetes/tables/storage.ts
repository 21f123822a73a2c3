import {
  Age,
  type Columns,
  count,
  either,
  flag,
  joined,
  Name,
  NONE,
  type Reader,
  terminating,
  text,
  texts,
  UNSET,
  when,
} from './cells.js';

const ACCESS_MODES = { ReadWriteOnce: 'RWO', ReadOnlyMany: 'ROX', ReadWriteMany: 'RWX', ReadWriteOncePod: 'RWOP' };

function accessModes(holder: string): Reader {
  const modesOf = texts(`${holder}.accessModes[*]`);
  return (object) =>
    Object.entries(ACCESS_MODES)
      .flatMap(([mode, short]) => (modesOf(object).includes(mode) ? short : []))
      .join(',');
}

const Status = either(terminating, text('.status.phase'));
const CLASSES: Columns = {
  StorageClass: either(
    text(".metadata.annotations['volume.beta.kubernetes.io/storage-class']"),
    text('.spec.storageClassName'),
  ),
  VolumeAttributesClass: text('.spec.volumeAttributesClassName', UNSET),
};
const VOLUME_MODE: Columns = { '+VolumeMode': text('.spec.volumeMode', UNSET) };
const defaultMarks = ['storageclass.kubernetes.io', 'storageclass.beta.kubernetes.io'].map((prefix) =>
  text(`.metadata.annotations['${prefix}/is-default-class']`),
);

export const STORAGE_COLUMNS: Readonly<Record<string, Columns>> = {
  PersistentVolume: {
    Name,
    Capacity: text('.spec.capacity.storage', '0'),
    'Access Modes': accessModes('.spec'),
    'Reclaim Policy': text('.spec.persistentVolumeReclaimPolicy'),
    Status,
    Claim: joined('/', text('.spec.claimRef.namespace'), text('.spec.claimRef.name')),
    ...CLASSES,
    Reason: text('.status.reason'),
    Age,
    ...VOLUME_MODE,
  },
  PersistentVolumeClaim: {
    Name,
    Status,
    Volume: text('.spec.volumeName'),
    Capacity: when('.spec.volumeName', text('.status.capacity.storage', '0')),
    'Access Modes': when('.spec.volumeName', accessModes('.status')),
    ...CLASSES,
    Age,
    ...VOLUME_MODE,
  },
  StorageClass: {
    Name: joined(' ', Name, (object) => (defaultMarks.some((mark) => mark(object) === 'true') ? '(default)' : '')),
    Provisioner: text('.provisioner'),
    ReclaimPolicy: text('.reclaimPolicy', 'Delete'),
    VolumeBindingMode: text('.volumeBindingMode', 'Immediate'),
    AllowVolumeExpansion: flag('.allowVolumeExpansion'),
    Age,
  },
  VolumeAttachment: {
    Name,
    Attacher: text('.spec.attacher'),
    PV: text('.spec.source.persistentVolumeName'),
    Node: text('.spec.nodeName'),
    Attached: flag('.status.attached'),
    Age,
  },
  VolumeAttributesClass: { Name, DriverName: text('.driverName'), Age },
  CSINode: { Name, Drivers: count('.spec.drivers[*]'), Age },
  CSIDriver: {
    Name,
    AttachRequired: flag('.spec.attachRequired', true),
    PodInfoOnMount: flag('.spec.podInfoOnMount'),
    StorageCapacity: flag('.spec.storageCapacity'),
    TokenRequests: text('.spec.tokenRequests[*].audience', UNSET),
    RequiresRepublish: flag('.spec.requiresRepublish'),
    Modes: text('.spec.volumeLifecycleModes[*]', NONE),
    Age,
  },
};
