import type { Decision } from "../../contract/tool-call.js";
import { endProgram } from "../../terminals/program.js";
import type { Place } from "../../terminals/terminal.js";
import type { Driver } from "../driver.js";
import type { AgentSession, Listener } from "../provider.js";
import { watchDialogs } from "./dialog-watch.js";
import { Follower } from "./follower.js";
import { Gatekeeper } from "./gatekeeper.js";
import { interruptTurn } from "./interrupt.js";
import { Keyboard } from "./keyboard.js";
import { Observer } from "./observer.js";
import { answerPlan } from "./plan.js";
import { answerQuestions } from "./questions.js";

export class ScreenSession implements AgentSession {
  private readonly follower: Follower;
  private readonly gatekeeper: Gatekeeper;
  private readonly keyboard: Keyboard;
  readonly observer: Observer;

  constructor(driver: Driver, place: Place, listener: Listener) {
    this.follower = new Follower(driver, place, listener);
    this.gatekeeper = new Gatekeeper(this.follower);
    this.keyboard = new Keyboard(this.follower, this.gatekeeper);
    this.observer = new Observer(this.follower);
    watchDialogs(this.follower, this.gatekeeper);
  }

  deliver(prompt: { id: string; text: string; raw?: boolean }): Promise<void> {
    return this.keyboard.deliver(prompt);
  }

  interrupt(): Promise<void> {
    return interruptTurn(this.follower);
  }

  answer(request: string, decision: Decision): Promise<boolean> {
    return this.gatekeeper.answer(request, decision);
  }

  answerQuestions(answers: string[][]): Promise<boolean> {
    const { follower, keyboard } = this;
    return follower.state.plan ? answerPlan(follower, keyboard, answers.join()) : answerQuestions(follower, answers);
  }

  guard(guarded: boolean): void {
    this.gatekeeper.guard(guarded);
  }

  attend(attended: boolean): void {
    this.gatekeeper.attend(attended);
  }

  async stop({ graceMs }: { graceMs: number }): Promise<void> {
    const { ended } = this.follower.state;
    this.follower.close();
    this.gatekeeper.close();
    await endProgram(this.follower.place, ended ? 0 : graceMs);
  }

  disconnect(): void {
    if (this.follower.closed) return;
    this.follower.close();
    this.gatekeeper.close();
  }
}
