// The views that output/site/site.c writes, and what the pages make of them.

type Child = Node | string | false | null | undefined;
type Ledger = Record<string, string>;
type Status = "planned" | "claimable" | "claimed" | "swept";

interface Game { id: number; creator: string; title: string; hidden: boolean }

interface DaySummary {
  epoch: number;
  date: string;
  status: string;
  amount: string;
  total_weight: string;
  games: number;
  players?: number;
  sweep_date?: string;
  differs_from_plan: boolean;
}

interface Index {
  vault: { contract: string; chain_id: number; block: number; timestamp: number; paused: boolean; games: Game[] };
  ledger: Ledger;
  epochs: DaySummary[];
  genesis: number;
  claims_known: boolean;
  game_versions: Record<string, string>;
  day_versions: Record<string, string>;
  former_games: Record<string, Record<string, true>>;
  rpc: string;
  explorer: string;
}

/** A game's view is a list of these. `payees` is there unless the share is the present creator's for certain. */
type PackedReward = [epoch: number, share: string, status: Status | null, players: number | null, minutes: number | null,
  rank: number | null, deadline: number, payees?: [before: string, after: string]];

interface Reward {
  game: number;
  epoch: number;
  share: bigint;
  status: Status | "unpaid";
  players: number | null;
  minutes: number | null;
  rank: number | null;
  deadline: number;
  payees?: [string, string];
}

/** `steps` is "PLACE POINTS PLAYERS" for each line of the explanation, with commas between. */
type PackedLine = [game: number, weight: string, status: Status | null, steps: string, leftOut: string | null, shortBy: string | null];

interface Day extends DaySummary {
  lines: PackedLine[];
  steps: Record<string, [place: number, step: number]>;
  bundle: { folder: string; sizes: Record<string, number>; view?: string } | null;
  settled_at: number;
  transaction?: string;
  // The rest is there where the store has the plan that was settled.
  dust?: string;
  ledger?: { before: Ledger; after: Ledger };
  minutes_by_hour?: number[];
  rule?: import("./check/manifest.js").Rule;
  labels?: Record<string, string>;
  newcomers?: { step: string } | null;
  own_scores?: boolean;
}

/** EIP-1193. */
interface Provider { request(call: { method: string; params?: unknown[] }): Promise<any> }
interface Wallet { name: string; provider: Provider }
interface Window { ethereum?: Provider; receiveView(name: string, view: unknown): void }
