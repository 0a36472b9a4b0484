// What the type checker cannot know of the page. No browser reads this.

/** The page selects HTML elements only: some of them inputs or pictures. */
type PageElement = HTMLElement &
  Partial<Pick<HTMLInputElement, "value" | "defaultValue" | "disabled" | "src"> & Pick<HTMLImageElement, "complete">>;

interface ParentNode {
  querySelector<K extends keyof HTMLElementTagNameMap>(tag: K): HTMLElementTagNameMap[K] | null;
  querySelector(selectors: string): PageElement | null;
  querySelectorAll(selectors: string): NodeListOf<PageElement>;
}

interface Window {
  lastTapped?: HTMLElement; // before the scripts listened
  workToTakeAlong?: () => Promise<object>; // see own_tab.js
  workWasTaken?: (handles: string[]) => void;
}

declare const SOURCES: Record<string, string>; // see loader.js
declare module "lab/main.js";
